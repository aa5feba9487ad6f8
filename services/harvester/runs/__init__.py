"""Runs, from their schedule to their end. The harvester is their one owner."""
