"""The answerer that is used when no language model is set. It searches and quotes, and writes no prose of its own."""
