"""How often each kind of 95% interval holds the truth, in seeded simulations.

Exits with 1 if a method covers too seldom, or if it buys its coverage with wider intervals.
"""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product

import numpy as np
from bounds import at_least, at_most, hold

from fairness_checker import Confusion, bootstrap_gaps, gap_interval, ratio_interval
from fairness_checker.intervals import signed_gap_intervals

TRIALS, RESAMPLES = 4000, 1000
TARGET = 0.94  # 0.95, less three standard errors
BOUNDS = {
    "Ratio, default": {"lowest coverage": at_least(TARGET), "mean width": at_most(0.51)},
    "Ratio, percentile bootstrap": {"mean coverage": at_most(0.52)},  # which is why it is not offered
    "Gap, default": {"lowest coverage": at_least(TARGET), "mean width": at_most(0.4)},
    "Signed gap, default": {"lowest coverage": at_least(TARGET), "mean width": at_most(0.46)},
    "Signed gap, bootstrap": {
        "lowest coverage": at_least(0.37, TARGET),
        "lowest coverage in groups of 1,900": at_least(TARGET),
        "mean width": at_most(0.35),
    },
}


@dataclass(frozen=True)
class Design:
    """The true TPR and the number of actual positives of each group."""

    name: str
    rates: np.ndarray
    totals: np.ndarray


def designs() -> Iterator[Design]:
    for groups in (2, 3, 6, 20):
        rates = {
            "all at 0.7": np.full(groups, 0.7),
            "all at 0.95": np.full(groups, 0.95),
            "one at 0.56, the rest at 0.7": np.array([0.56] + [0.7] * (groups - 1)),
            "0.3 to 0.9": np.linspace(0.3, 0.9, groups),
            "0.05 to 0.2": np.linspace(0.05, 0.2, groups),
        }
        totals = {str(size): np.full(groups, size) for size in (5, 30, 100, 1900)}
        totals["10 to 1900"] = np.geomspace(10, 1900, groups).round().astype(int)
        for shape, size in product(rates, totals):
            yield Design(f"{groups} groups of {size}, {shape}", rates[shape], totals[size])


def lowest_over_highest(rates: np.ndarray) -> np.ndarray:
    highest = rates.max(axis=-1)
    return np.where(highest > 0, rates.min(axis=-1) / np.where(highest > 0, highest, 1), 1.0)


def intervals(hits: np.ndarray, totals: np.ndarray, random: np.random.Generator) -> dict[str, tuple[float, float]]:
    """Every method's interval for one sample. The signed gap is the first group minus the last."""
    resampled = random.binomial(totals, hits / totals, size=(RESAMPLES, len(totals))) / totals
    first, last = (Confusion(tp=hits[index], fn=totals[index] - hits[index]) for index in (0, -1))
    seed = int(random.integers(2**32))
    return {
        "Ratio, default": ratio_interval(hits, totals),
        "Ratio, percentile bootstrap": tuple(np.quantile(lowest_over_highest(resampled), [0.025, 0.975])),
        "Gap, default": gap_interval(hits, totals),
        "Signed gap, default": signed_gap_intervals(hits, totals, reference=-1)[0],
        "Signed gap, bootstrap": bootstrap_gaps(first, last, resamples=RESAMPLES, seed=seed).tpr_gap,
    }


def simulate(seed: int, design: Design) -> dict[str, tuple[float, float]]:
    """The coverage and mean width of each method."""
    random, rates = np.random.default_rng(seed), design.rates
    truths = {"Ratio": lowest_over_highest(rates), "Gap": np.ptp(rates), "Signed gap": rates[0] - rates[-1]}
    results = defaultdict(list)
    for hits in random.binomial(design.totals, rates, size=(TRIALS, len(rates))):
        for method, (low, high) in intervals(hits, design.totals, random).items():
            results[method].append((low <= truths[method.partition(",")[0]] <= high, high - low))
    return {method: tuple(np.mean(trials, axis=0)) for method, trials in results.items()}


def main() -> None:
    studied = list(designs())
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(simulate, range(len(studied)), studied))
    print(f"{len(studied)} designs, {TRIALS:,} samples each, {RESAMPLES:,} resamples per bootstrap\n")
    print("| Interval | Lowest coverage | Mean coverage | Mean width | Worst design |\n|---|--:|--:|--:|---|")
    figures, large = {}, [design.totals.min() == 1900 for design in studied]
    for method in results[0]:
        coverage, width = np.array([result[method] for result in results]).T
        worst = studied[coverage.argmin()].name
        print(f"| {method} | {coverage.min():.3f} | {coverage.mean():.3f} | {width.mean():.3f} | {worst} |")
        found = {
            "lowest coverage": coverage.min(),
            "lowest coverage in groups of 1,900": coverage[large].min(),
            "mean coverage": coverage.mean(),
            "mean width": width.mean(),
        }
        figures |= {f"{method}, {name}": (found[name], bound) for name, bound in BOUNDS[method].items()}
    print("\n| Figure | Found | Bound |\n|---|--:|---|")
    print(*(f"| {name} | {figure:.3f} | {bound} |" for name, (figure, bound) in figures.items()), sep="\n")
    hold(figures)


if __name__ == "__main__":
    main()
