"""Helpers that several test files share."""

import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import calab

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
MOORE = "oldstate, nw, n, ne, w, self, e, sw, s, se"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the CelLab vectors in ../shared are not here")


def picture(text):
    """Cells from rows of '.' and digits."""
    return np.array([[int(c) if c != "." else 0 for c in row] for row in text.split()], np.uint8)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def soup(size, planes=1, seed=0):
    return np.random.default_rng(seed).integers(0, 256, size[::-1], np.uint8) & planes


@cache
def stock_rule(name):
    """Generated once for all tests, as a Rule never changes. None may give a warning."""
    with warnings.catch_warnings(action="error"):
        return calab.generate(name)
