"""Work without a window: opening a source, and running it."""
