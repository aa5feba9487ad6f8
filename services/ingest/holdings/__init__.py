"""What the library held before Accessio."""
