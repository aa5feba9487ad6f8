"""A source's definition: its listing, schedule, template keys and secrets."""
