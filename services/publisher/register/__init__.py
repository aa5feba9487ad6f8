"""The register of changes, for the public."""
