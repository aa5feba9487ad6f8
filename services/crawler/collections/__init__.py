"""Seed lists that are published: their index of addresses, and the public's pages."""
