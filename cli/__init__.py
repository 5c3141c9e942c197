"""The command line. It parses, calls the package that owns the job, and prints."""
