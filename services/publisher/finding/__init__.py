"""From an address at the publisher's to our copy."""
