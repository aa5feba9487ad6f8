"""The `accessio` command."""
