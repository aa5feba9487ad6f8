"""Records and their versions: loading, changing, saving and finding them."""
