"""What an answer is made of: its types, evidence, citations and fixed phrases."""
