"""A screen as coloured text or as a picture."""
