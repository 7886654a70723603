"""Seeded six-column tables. `python data.py ROWS GROUPS FORM PATH` saves one as CSV."""

import sys
from pathlib import Path

import numpy as np
import polars as pl

BATCH = 1_000_000
FORMS = {"plain": {}, "malformed": {}, "quoted": {"quote_style": "always"}, "crlf": {"line_terminator": "\r\n"}}


def table(rows: int, groups: int, first_id: int = 0) -> pl.DataFrame:
    """People whose scores lean towards their outcome, a little less in each further group."""
    random = np.random.default_rng([rows, groups, first_id])
    group, actual = random.integers(groups, size=rows), random.random(rows) < 0.4
    score = 0.7 * random.random(rows) + actual * (0.35 - 0.1 * group / groups)
    return pl.DataFrame(
        {
            "id": np.arange(first_id, first_id + rows),
            "age": random.integers(18, 90, size=rows),
            "score": score.round(6),
            "group": pl.Series([f"group {number}" for number in range(groups)]).gather(group),
            "actual": actual.astype(int),
            "prediction": (score > 0.5).astype(int),
        }
    )


def save(rows: int, groups: int, form: str, path: Path) -> None:
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        for start in range(0, rows, BATCH):
            table(min(BATCH, rows - start), groups, start).write_csv(file, include_header=start == 0, **FORMS[form])
        if form == "malformed":
            file.write(b"0,40,0.5,group 1, or 2,1,1\n")
    partial.rename(path)


if __name__ == "__main__":
    save(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], Path(sys.argv[4]))
