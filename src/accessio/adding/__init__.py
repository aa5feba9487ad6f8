"""Documents that staff add one by one: a file, or an address."""
