"""Other systems' protocols: A2A, MCP and OpenAI-style chat."""
