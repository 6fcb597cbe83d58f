"""Where a world begins: its space, and its first cells."""
