"""The Hollow as something to watch, without a window: its landscape, its stories and its history."""
