"""One module per command: a one-line docstring, `add_arguments` and `run`."""
