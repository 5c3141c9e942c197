"""What several rules need to know of a run. Each is made once, by `Context.shared`."""
