"""Decisions and edits on many records at once, as queued work with one undo."""
