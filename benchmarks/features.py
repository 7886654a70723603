"""What ids, dropped rows, strata, models and selection rates cost. Exits with 1 if a case is past its bound."""

import argparse
import math
import shlex
import subprocess
import sys
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from bounds import Bound, at_most, hold
from files import AUDIT, CHECK, DATA, HERE, File, Run, measure, ratio_in
from page import publish

VISITS, UNSEEN, SITES = (File(form=form) for form in ("visits.csv", "unseen.csv", "sites.csv"))
PATIENTS = File(form="patients.csv")
IGNORING = f"{AUDIT} --ignore-col patient_id"
BY_ID = shlex.join([sys.executable, str(HERE / "polars_by_id.py")]) + " {file}"
TWO_MODELS = f"{AUDIT} --prediction-col prediction --prediction-col second"
NO_OUTCOMES = f"{AUDIT} --metric demographic-parity"


class Case(NamedTuple):
    name: str
    ours: tuple[str, File]
    beside: str
    theirs: tuple[str, File]
    time: Bound  # on ours ÷ theirs
    memory: Bound | None = None


CASES = [
    Case("1M ids", (f"{CHECK} --id-col id", VISITS), "Polars", (BY_ID, VISITS), at_most(1.5), at_most(1)),
    Case("10M unnamed ids", (AUDIT, PATIENTS), "`--ignore-col`", (IGNORING, PATIENTS), at_most(2), at_most(1.5)),
    Case(
        "10% dropped",
        (f"{CHECK} --drop-missing --assume missing-at-random", UNSEEN),
        "plain CSV",
        (CHECK, File()),
        at_most(1.15),
    ),
    Case("50 strata", (f"{AUDIT} --adjust-for site", SITES), "plain audit", (AUDIT, SITES), at_most(1.4)),
    Case("Two models", (TWO_MODELS, SITES), "plain audit", (AUDIT, SITES), at_most(1.4)),
    Case("No outcomes", (NO_OUTCOMES, File()), "plain audit", (AUDIT, File()), at_most(1.1, 1), at_most(1.25, 1)),
]
HEADING = ["Feature", "Beside", "Ours, s", "Theirs, s", "Ours ÷ theirs", "Our MiB", "Their MiB"]


def make(file: File) -> None:
    """Save `file` where `measure` looks for it."""
    if not (path := DATA / f"{file.rows}-rows-{file.groups}-groups-{file.form}").exists():
        DATA.mkdir(exist_ok=True)
        arguments = map(str, (file.rows, file.groups, file.form, path))
        subprocess.run([sys.executable, HERE / "feature_data.py", *arguments], check=True)


def turn(case: Case) -> tuple[Run, Run]:
    ours, theirs = measure(*case.ours), measure(*case.theirs)
    if not all(run.output and run.exit_code in (0, 1) for run in (ours, theirs)):
        sys.exit(f"{case.name}: exit code {ours.exit_code}, and {theirs.exit_code} from {case.beside}")
    if case.beside == "Polars" and not math.isclose(ratio_in(ours), ratio_in(theirs)):
        sys.exit(f"{case.name}: the ratio is {ratio_in(ours)}, and Polars gives {ratio_in(theirs)}")
    return ours, theirs


def rows(figures: dict[str, tuple[float, Bound]]) -> Iterator[list[str]]:
    """The line of each case. Its bounded figures are added to `figures`."""
    for case in CASES:
        make(case.ours[1])
        turn(case)  # warms the bytecode and the page cache
        runs: list[tuple[Run, Run]] = []
        while len(runs) < 5:
            runs.append(turn(case))
        times = median(ours.seconds / theirs.seconds for ours, theirs in runs)
        seconds = [f"{median(run.seconds for run in side):.2f}" for side in zip(*runs, strict=True)]
        peak, their_peak = (max(run.mebibytes for run in side) for side in zip(*runs, strict=True))
        figures[f"{case.name}, time beside {case.beside}"] = times, case.time
        if case.memory:
            figures[f"{case.name}, memory beside {case.beside}"] = peak / their_peak, case.memory
        yield [case.name, case.beside, *seconds, f"{times:.2f}", f"{peak:,.0f}", f"{their_peak:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", action="store_true", help="put the table on the performance page")
    figures: dict[str, tuple[float, Bound]] = {}
    publish(HEADING, rows(figures), ["NumPy", "PyArrow", "Polars"], parser.parse_args().save)
    hold(figures)


if __name__ == "__main__":
    main()
