"""The loop, its models and its tools."""
