"""Long jobs on whole runs: adding, copying, verifying and deleting them."""
