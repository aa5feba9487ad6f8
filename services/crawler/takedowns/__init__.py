"""Captures that are removed for good."""
