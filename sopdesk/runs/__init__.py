"""Stored runs and what is read from them: conversations, A2A tasks, gaps, insights and metrics."""
