"""The tools that come with sopdesk."""
