"""Slices of work that fit a budget of time."""

from calab.pacing import Leaps, Pace


def strides(pace, seconds_each, slices):
    seen = []
    for _ in range(slices):
        seen.append(pace.stride)
        pace.learn(pace.stride, pace.stride * seconds_each)
    return seen


def test_a_stride_grows_by_degrees_until_it_fills_the_budget():
    assert strides(Pace(1, growth=4), 1 / 128, 6) == [1, 4, 16, 64, 128, 128]


def test_it_falls_at_once_but_never_below_one():
    pace = Pace(1, growth=64)
    strides(pace, 1 / 128, 3)
    assert strides(pace, 1 / 4, 2) == [128, 4]
    assert strides(pace, 30, 3) == [4, 1, 1]


def test_work_too_quick_for_the_clock_still_has_a_limit():
    assert strides(Pace(1, growth=10, most=500), 0, 5) == [1, 10, 100, 500, 500]


def test_a_slice_that_was_cut_short_is_judged_by_what_it_did():
    pace = Pace(1, growth=1000)
    pace.learn(1, 1 / 512)
    pace.learn(2, 1 / 4)
    assert pace.stride == 8


def test_halving_and_forgetting():
    pace = Pace(1, growth=64)
    pace.learn(1, 0)
    pace.halve()
    assert pace.stride == 32
    pace.forget()
    pace.halve()
    assert pace.stride == 1


def test_leaps_rise_where_cost_hardly_does_and_settle_where_it_is_in_proportion():
    def stride_after_sixty(cost):
        leaps = Leaps()
        for _ in range(60):
            leaps.learn(leaps.stride, cost(leaps.stride))
        return leaps.stride

    assert stride_after_sixty(lambda stride: 0.5) == 2**61
    assert stride_after_sixty(lambda stride: stride / 1000) == 8192
