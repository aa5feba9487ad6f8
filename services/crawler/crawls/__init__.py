"""Crawls from their start to their end, in the service and by command."""
