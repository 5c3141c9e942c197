"""An audit as a file for others: HTML and JUnit."""
