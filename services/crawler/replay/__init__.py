"""Replay with scripts, by ReplayWeb.page, on a host name of its own."""
