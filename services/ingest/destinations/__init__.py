"""Systems that records are loaded into, each remembering what it was sent."""
