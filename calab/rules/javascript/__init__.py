"""WebCA's JavaScript rule programs and evaluators, run unchanged in a sandbox."""
