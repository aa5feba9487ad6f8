"""Manifests, recovery and takedowns of links and snapshots."""
