"""One revision per format version of the store."""
