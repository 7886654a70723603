"""How often weighted 95% intervals hold the truth, in seeded simulations.

The samples of a design go through the limits together, as if each were a group. No interval can allow for a weight
that it has not seen, so the schemes in HARD, whose heaviest kind of row is rare enough to be missed, can fall short.
They are reported all the same. Exits with 1 if any other covers under 95%.
"""

import sys
from itertools import product

import numpy as np

from fairness_checker._core.limits import Sample, each_rate, limits_of, lowest_over_highest, ratio_limit

TRIALS, FLOOR = 10_000, 0.95
SIZES, RATES = (15, 50, 300), (0.1, 0.5, 0.8, 0.95)
# The chance that a hit and a miss are reviewed, and the spread of a further weight that is the same for both.
SCHEMES = {
    "equal": (1, 1, "none"),
    "lognormal": (1, 1, "lognormal"),
    "stratified": (1, 1, "stratified"),
    "hits reviewed 3 times as often": (3, 1, "none"),
    "misses reviewed 3 times as often": (1, 3, "none"),
    "hits reviewed 10 times as often": (10, 1, "none"),
    "misses reviewed 10 times as often": (1, 10, "none"),
    "hits reviewed 3 times as often, and lognormal": (3, 1, "lognormal"),
    "misses reviewed 3 times as often, and stratified": (1, 3, "stratified"),
}
HARD = list(SCHEMES)[5:]


def samples(random: np.random.Generator, rows: int, rate: float, scheme: str) -> Sample:
    """`TRIALS` samples of a group's actual positives. The group has as many negatives, of which half are flagged."""
    for_hits, for_misses, spread = SCHEMES[scheme]

    def drawn(rate: float) -> tuple[np.ndarray, np.ndarray]:
        shape = (TRIALS, rows)
        hit = random.random(shape) < rate * for_hits / (rate * for_hits + (1 - rate) * for_misses)
        further = random.lognormal(size=shape) if spread == "lognormal" else np.ones(shape)
        if spread == "stratified":
            further[random.random(shape) < 0.2] = 10
        return hit, further / np.where(hit, for_hits, for_misses)

    (hit, weight), (_, others) = drawn(rate), drawn(0.5)
    one_sided = hit.all(axis=1) | ~hit.any(axis=1)
    largest = np.maximum(weight.max(axis=1), one_sided * others.max(axis=1))
    return Sample(*((weight**power * side).sum(axis=1) for side in (hit, ~hit) for power in (1, 2)), largest)


def rate_coverage(sample: Sample, rate: float) -> float:
    low, high = np.array(each_rate(sample, 0.05)).T
    return float(np.mean((low <= rate) & (rate <= high)))


def ratio_coverage(first: Sample, second: Sample, ratio: float) -> float:
    one, other = limits_of(first, 0.025), limits_of(second, 0.025)
    pairs = np.array([ratio_limit(one, other), ratio_limit(other, one)])
    low, high = pairs.min(axis=0), 1 / np.maximum(1, pairs.max(axis=0))
    direct = lowest_over_highest(Sample(*np.array([first, second])[:, :, 0].T), 0.05)
    if not np.allclose(direct, (low[0], high[0])):
        sys.exit("This shortcut for two groups no longer gives the product's interval.")
    return float(np.mean((low <= ratio) & (ratio <= high)))


def main() -> None:
    random, short = np.random.default_rng(0), False
    print("| Weights | Rate: lowest coverage | Mean | Ratio: lowest coverage | Mean |\n|---|--:|--:|--:|--:|")
    for scheme in SCHEMES:
        rates, ratios = [], []
        for rows, rate in product(SIZES, RATES):
            rates.append(rate_coverage(first := samples(random, rows, rate, scheme), rate))
            ratios += [ratio_coverage(first, samples(random, rows, each * rate, scheme), each) for each in (1, 0.8)]
        print(f"| {scheme} | {min(rates):.3f} | {np.mean(rates):.3f} | {min(ratios):.3f} | {np.mean(ratios):.3f} |")
        short |= scheme not in HARD and min(rates + ratios) < FLOOR
    if short:
        sys.exit(f"A weighted interval covers under {FLOOR:.0%} in some design.")


if __name__ == "__main__":
    main()
