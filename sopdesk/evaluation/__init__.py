"""Scoring search and answers against a question set."""
