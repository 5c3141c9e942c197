"""A session in the background, which commands from a shell act on."""
