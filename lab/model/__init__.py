"""The scripted model, and the protocols that it speaks."""
