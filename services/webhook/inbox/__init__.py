"""The inbox for Linked Data Notifications."""
