"""Makes events: the PTY session, interactive recording and the lab."""
