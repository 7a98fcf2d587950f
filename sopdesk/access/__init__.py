"""Users, keys, and the one rule for who may do what."""
