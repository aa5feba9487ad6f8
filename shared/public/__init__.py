"""What the public pages of every service have in common: their look, and links that last."""
