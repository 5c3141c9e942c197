"""A child in a PTY, the user's own terminal, and what passes between them."""
