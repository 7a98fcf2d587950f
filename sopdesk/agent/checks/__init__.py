"""The checks that a language model's answer must pass."""
