"""The four protocols that the scripted model speaks, one file each. They do no I/O."""
