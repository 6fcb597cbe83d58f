"""One hash of all that code and data depend on, for the compile cache, sweeps and checkpoints."""

import hashlib
from typing import Any, NamedTuple

from calab.dependencies import Follows, is_users, parts_of


class Fingerprint(NamedTuple):
    hex: str
    doubt: str = ""
    """Names something that it could not look into, such as an open file. Equal hashes then prove nothing."""


def fingerprint(*values: Any, follows: Follows = is_users) -> Fingerprint:
    """It is the same in every process of one version of Python."""
    state, doubt = hashlib.sha256(), ""
    for value, content, mention in parts_of(values, follows):
        if type(value) is bytes:  # tables and patterns are too long to `repr`
            content = hashlib.sha256(value).digest()
        state.update(repr(content).encode())
        if content is None and not doubt:
            doubt = f"{mention.name} (a {type(value).__name__})" if mention else f"a {type(value).__name__}"
    return Fingerprint(state.hexdigest(), doubt)
