"""Managing knowledge bases, documents and glossaries, always with one caller's rights."""
