"""The web application that serves one or more services."""
