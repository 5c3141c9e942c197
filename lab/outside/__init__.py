"""The same run in a real tmux or xterm."""
