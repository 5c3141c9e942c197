"""What xterm.js sends for keys, pastes and the mouse, in a program's present modes. No I/O."""
