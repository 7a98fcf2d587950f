"""sopdesk's own HTTP routes."""
