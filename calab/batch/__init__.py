"""Work without a window: runs, sweeps and comparisons."""
