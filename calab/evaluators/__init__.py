"""Users' code that advances a world, for what no table can express."""
