"""Tools on MCP servers and REST APIs."""
