"""What is made from a file and can be made again: its text, its thumbnail and its copy."""
