"""Harvesting by ResourceSync and OAI-PMH, into a folder or into the pipeline."""
