"""The games of Mirek Wojtowicz's MCell (https://mcell.ca) that Golly's rulestrings cannot say."""
