"""The bounds that the simulations hold their figures to."""

import sys
from typing import Literal, NamedTuple


class Bound(NamedTuple):
    """The limit of a figure. Where a `target` was missed, the limit holds what was reached."""

    sense: Literal["at least", "at most"]
    limit: float
    target: float | None = None

    def __str__(self) -> str:
        return f"{self.sense} {self.limit:g}"

    def keeps(self, figure: float, limit: float) -> bool:
        return figure >= limit if self.sense == "at least" else figure <= limit


def at_least(limit: float, target: float | None = None) -> Bound:
    return Bound("at least", limit, target)


def at_most(limit: float, target: float | None = None) -> Bound:
    return Bound("at most", limit, target)


def hold(figures: dict[str, tuple[float, Bound]]) -> None:
    """Print each missed target, and exit with 1 if a figure is past its bound."""
    faults = []
    for name, (figure, bound) in figures.items():
        if bound.target is not None and not bound.keeps(figure, bound.target):
            print(f"Target missed. {name}: {figure:.4f} against {bound.target:g}, and held to {bound}.")
        if not bound.keeps(figure, bound.limit):
            faults.append(f"Past its bound. {name}: {figure:.4f}, and must be {bound}.")
    if faults:
        sys.exit("\n".join(faults))
