"""What the commands do. Nothing here is promised to other programs."""
