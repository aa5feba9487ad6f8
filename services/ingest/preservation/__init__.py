"""Fixity audits and takedowns."""
