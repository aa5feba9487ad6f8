"""What other services may know of documents' links and their snapshots."""
