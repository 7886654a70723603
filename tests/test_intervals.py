"""Intervals, against reference values, SciPy and a brute-force search of every pair."""

import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from fairness_checker import Confusion, InputError, bootstrap_gaps, intervals


@pytest.mark.parametrize(
    ("successes", "totals", "ratio", "gap"),
    [
        ([45, 30], [50, 50], (0.4979, 0.8548), (0.1199, 0.4625)),
        ([1369, 505, 103, 43, 9, 6], [1900, 970, 230, 130, 10, 9], (0.2738, 0.6427), (0.2553, 0.6953)),
        ([0, 7, 10], [5, 10, 10], (0.0, 0.6662), (0.2759, 1.0)),
        ([10, 10], [10, 10], (0.6915, 1.0), (0.0, 0.3085)),
        ([10, 0, 10], [10, 0, 10], (0.6915, 1.0), (0.0, 0.3085)),
        ([0, 0], [5, 20], (0.0, 1.0), (0.0, 0.5218)),
    ],
)
def test_reference_values(successes, totals, ratio, gap):
    assert intervals.ratio_interval(successes, totals) == pytest.approx(ratio, abs=5e-5)
    assert intervals.gap_interval(successes, totals) == pytest.approx(gap, abs=5e-5)


def test_reference_values_with_false_positives():
    assert intervals.signed_gap_intervals([10, 5], [100, 80], 1) == [pytest.approx((-0.0552, 0.1245), abs=5e-5), None]
    groups = [Confusion(45, 5, 10, 90), Confusion(30, 20, 5, 75)]
    assert intervals.equalized_odds_interval(groups) == pytest.approx((0.0957, 0.4625), abs=5e-5)


@pytest.mark.parametrize(("x", "n"), [(0, 7), (7, 7), (3, 11), (1369, 1901)])
def test_a_rate_agrees_with_scipy(x, n):
    assert intervals.rate_intervals([x], [n], 0.9) == [pytest.approx(tuple(stats.binomtest(x, n).proportion_ci(0.9)))]


def every_pair(groups, tail):
    limits = [
        (x / n, stats.beta.ppf(tail, x, n - x + 1) if x else 0, stats.beta.isf(tail, x + 1, n - x) if x < n else 1)
        for x, n in groups
    ]
    differences, ratios = [], []
    for (p, low, _), (q, _, high) in itertools.permutations(limits, 2):
        a, b, c = low * (2 * p - low), p * q, high * (2 * q - high)
        differences.append(p - q - math.hypot(p - low, high - q))
        ratios.append(a / (b + math.sqrt(max(0, b * b - a * c))) if a else 0)
    return differences, ratios


GROUP = st.sampled_from([1, 2, 5, 30, 400]).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(GROUP, min_size=2, max_size=15))
def test_pruning_finds_the_extreme_pair(groups):
    successes, totals = zip(*groups, strict=True)
    differences, ratios = every_pair(groups, 0.025)
    strict_differences, strict_ratios = every_pair(groups, 0.05 / math.perm(len(groups), 2))
    assert intervals.ratio_interval(successes, totals) == pytest.approx((min(ratios), 1 / max(1, *strict_ratios)))
    assert intervals.gap_interval(successes, totals) == pytest.approx((max(0, *strict_differences), -min(differences)))


@pytest.mark.parametrize(
    "arguments",
    [([1], [2]), ([1, 0], [2, 0]), ([3, 1], [2, 2]), ([1, 1], [2]), ([0.5, 1], [2, 2]), ([1, 1], [2, 2], 95)],
)
def test_bad_counts_are_refused(arguments):
    with pytest.raises(InputError):
        intervals.ratio_interval(*arguments)


@pytest.mark.parametrize("confidence", [0, 1, 1.5])
def test_a_confidence_is_strictly_between_0_and_1(confidence):
    with pytest.raises(InputError, match="confidence"):
        intervals.rate_intervals([1], [2], confidence)


def test_the_bootstrap_is_seeded_and_leaves_undefined_rates_out():
    pair = Confusion(tp=40, fn=10), Confusion(30, 20, 5, 5)
    assert bootstrap_gaps(*pair, seed=1) == bootstrap_gaps(*pair, seed=1) != bootstrap_gaps(*pair, seed=2)
    assert bootstrap_gaps(*pair).fpr_gap is None


def test_the_interval_of_a_trillion_is_the_normal_one():
    [(low, high)] = intervals.rate_intervals([2 * 10**11], [10**12])
    assert (0.2 - low, high - 0.2) == pytest.approx((1.959964 * 0.4e-6,) * 2, rel=1e-4)
