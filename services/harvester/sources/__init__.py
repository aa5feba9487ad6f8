"""Saves and shows sources."""
