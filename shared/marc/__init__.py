"""MARC 21 bibliographic records: made from MODS, and written as ISO 2709 or MARCXML."""
