"""What every service's routes have in common."""
