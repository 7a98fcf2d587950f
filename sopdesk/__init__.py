"""Answers employees' questions from HR and SOP documents."""
