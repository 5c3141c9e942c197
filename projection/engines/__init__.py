"""The emulators that can stand behind the projection."""
