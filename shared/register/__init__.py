"""The register of what publishers have removed or changed."""
