"""What every layer may use: errors, wording, paths, and reading and writing files."""
