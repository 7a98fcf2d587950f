"""The built-in model, used when none is configured. It searches and quotes, and writes no prose of its own."""
