"""Time of calls on data that is already in memory, beside Fairlearn. `--save` puts it on the performance page."""

import math
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from data import table
from fairlearn.metrics import MetricFrame, true_positive_rate, true_positive_rate_ratio
from fairlearn.postprocessing import ThresholdOptimizer
from page import publish
from sklearn.dummy import DummyClassifier

from fairness_checker import (
    Confusion,
    Tally,
    compute_equal_opportunity,
    count_arrays,
    count_outcomes,
    gap_interval,
    load_example,
    positives_needed,
    propose_repair,
    ratio_interval,
)

Row = list[str]


def row(work: str, ours: float, theirs: float | None = None) -> Row:
    return [work, f"{ours:.4f}", *([f"{theirs:.2f}", f"{theirs / ours:,.0f}"] if theirs else ["not run", ""])]


def timed(call: Callable[[], object], repeats: int) -> tuple[float, object]:
    """The median seconds of `call`, and its result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def race(work: str, ours: Callable[[], float], theirs: Callable[[], float]) -> Row:
    """Time two calls that must return the same ratio."""
    (our_seconds, our_ratio), (their_seconds, their_ratio) = timed(ours, 15), timed(theirs, 1)
    if not math.isclose(our_ratio, their_ratio, rel_tol=1e-9):
        sys.exit(f"{work}: Fairlearn gives {their_ratio}, and fairness-checker gives {our_ratio}")
    return row(work, our_seconds, their_seconds)


def frame_of_a_million() -> Row:
    rows = table(1_000_000, groups=6).to_pandas()
    return race(
        "The check on a pandas frame of 1,000,000 rows",
        lambda: compute_equal_opportunity(rows).ratio,
        lambda: true_positive_rate_ratio(rows["actual"], rows["prediction"], sensitive_features=rows["group"]),
    )


def compas_intervals() -> Row:
    rows = load_example("compas")

    def ours() -> float:
        tally = count_outcomes(rows)
        counts = [group.tp for group in tally.values()], [group.positives for group in tally.values()]
        ratio_interval(*counts), gap_interval(*counts)
        return compute_equal_opportunity(tally).ratio

    def theirs() -> float:
        frame = MetricFrame(
            metrics=true_positive_rate,
            y_true=rows["actual"],
            y_pred=rows["prediction"],
            sensitive_features=rows["group"],
            n_boot=1000,
            ci_quantiles=[0.025, 0.975],
            random_state=0,
        )
        frame.ratio_ci(), frame.difference_ci()
        return frame.ratio()

    return race("Ratio and gap intervals on COMPAS, from its rows", ours, theirs)


def intervals_of_many_groups() -> Row:
    random = np.random.default_rng(0)
    totals = random.integers(5, 2000, size=10_000)
    hits = random.binomial(totals, 0.7)
    seconds, _ = timed(lambda: (ratio_interval(hits, totals), gap_interval(hits, totals)), 5)
    return row("Ratio and gap intervals of 10,000 groups, from counts", seconds)


def repair_of_a_million(named: bool) -> Iterator[Row]:
    """Equal TPRs with the fewest errors, which is the problem that ThresholdOptimizer solves."""
    rows = table(1_000_000, groups=6)
    y_true, y_pred, group = (rows[name].to_numpy() for name in ("actual", "prediction", "group"))
    group, x = group if named else np.unique(group, return_inverse=True)[1], y_pred[:, None]
    model = DummyClassifier().fit(x, y_true)
    model.predict = lambda x: x[:, 0]  # the decisions as given, at no cost
    theirs = ThresholdOptimizer(
        estimator=model, constraints="true_positive_rate_parity", prefit=True, predict_method="predict"
    )
    options = {"threshold": 1, "level_down": True, "favourable": "positive"}
    proposing, repair = timed(lambda: propose_repair(count_arrays(y_true, y_pred, group), **options), 15)
    fitting, _ = timed(lambda: theirs.fit(x, y_true, sensitive_features=group), 5)
    applying, _ = timed(lambda: repair.apply(y_pred, group, seed=0), 15)
    predicting, _ = timed(lambda: theirs.predict(x, sensitive_features=group, random_state=0), 5)
    errors = np.abs(theirs._pmf_predict(x, sensitive_features=group)[:, 1] - y_true).sum()
    if repair.errors_after > errors + 1e-6:
        sys.exit(f"The repair makes {repair.errors_after} errors, and Fairlearn's {errors}")
    for step, ours, seconds in (("Proposing", proposing, fitting), ("Applying", applying, predicting)):
        work = f"{step} a repair, arrays of 1,000,000, groups as {'names' if named else 'integers'}"
        yield row(work, ours, seconds)


def after_the_verdict() -> Iterator[Row]:
    counts = np.random.default_rng(0).integers(30, 2000, size=(10_000, 4))
    tally = Tally({f"group {number}": Confusion(*each) for number, each in enumerate(counts)})
    calls = {
        "A repair of 10,000 groups, from counts": partial(propose_repair, tally, favourable="positive"),
        "`positives_needed` for 50 groups": partial(positives_needed, 50, 0.7),
    }
    for work, call in calls.items():
        with warnings.catch_warnings(action="ignore"):
            yield row(work, timed(call, 3)[0])


def rows() -> Iterator[Row]:
    yield frame_of_a_million()
    yield compas_intervals()
    yield from repair_of_a_million(named=True)
    yield from repair_of_a_million(named=False)
    yield intervals_of_many_groups()
    yield from after_the_verdict()


if __name__ == "__main__":
    heading = ["Work", "Ours, s", "Fairlearn, s", "Fairlearn ÷ ours"]
    publish(heading, rows(), ["NumPy", "pandas", "Fairlearn"], save="--save" in sys.argv)
