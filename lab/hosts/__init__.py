"""The terminals in which the lab runs a program."""
