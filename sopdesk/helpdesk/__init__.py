"""HR in the loop: hand-offs, sensitive topics and verified answers."""
