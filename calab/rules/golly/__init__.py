"""The Life world's rules: rulestrings, and Golly's `.rule` files. They are data, so nothing in them can run as code."""
