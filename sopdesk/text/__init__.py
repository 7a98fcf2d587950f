"""Pure functions on text: folding, terms, numerals and quantities."""
