"""Ways into the records that are made from them: by address, by serial and by accession."""
