"""The front page, and the pages of sources and serials."""
