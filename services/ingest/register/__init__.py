"""Notices what publishers remove or change, and shows it to staff."""
