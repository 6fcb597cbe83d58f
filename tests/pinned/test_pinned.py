"""A seed gives the run that it always gave."""

import json
import platform

import pytest
from pinned.cases import CASES, RESULTS

RECORDED = json.loads(RESULTS.read_text())


@pytest.mark.parametrize("name", CASES)
def test_a_seeded_run(name):
    if name == "stock lenia" and platform.machine().lower() in ("arm64", "aarch64"):
        pytest.skip("SciPy's Fourier transform rounds differently on ARM")
    wanted = RECORDED[name]
    assert CASES[name]() == (pytest.approx(wanted, rel=1e-6) if isinstance(wanted, dict) else wanted)


def test_no_recorded_run_has_been_dropped():
    assert RECORDED.keys() == CASES.keys()
