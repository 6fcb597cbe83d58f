"""The desktop app. Only this package imports Qt, and only once it is known that Qt can start."""
