"""The host that is a team's own app."""
