"""Approved records in the formats that catalogues and repositories load."""
