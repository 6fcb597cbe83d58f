"""What lives in a rule: naming a pattern's behaviour, and counting the objects that soups leave.

    soups ──engine──▶ ash ──islands──▶ groups ──catalogue──▶ objects ──checks──▶ counts
                       ▲                                                  │
                       └───────────── not at rest after all ──────────────┘

All of it works on `Shapes`, many small patterns in a few arrays, so that Python spends nothing on any one soup. The
engine is `tiles.py` for a rule with a circuit, and else `worlds.py`. `habitat.py` has what is known of a rule.
"""
