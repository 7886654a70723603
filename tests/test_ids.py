"""Rows that belong to one person are reduced to the same sums on every source."""

import io
import math
import random
from collections import defaultdict
from dataclasses import astuple
from functools import reduce
from operator import add

import pandas as pd
import pytest
from samples import quiet
from test_engines import convert, dask_client, spark  # noqa: F401

from fairness_checker import run_audit
from fairness_checker._core.confusion import LABELS, sums_of_one_id
from fairness_checker._formats import files, ledger

pytestmark = quiet

SPELLINGS = {
    "sex": {"F": ["F"], "Male": ["Male", "Male", "Male", "male", "Male "], None: [None]},
    "race": {"a": ["a"], "b": ["b"], "c": ["c"], None: ["unknown"]},
    "month": {"May": ["May", "May", "May", "may"], "June": ["June"], None: [None]},
    **{name: {True: ["1", "yes"], False: ["0", "No"], None: ["NA"]} for name in ("old", "new", "actual")},
}
IDS = {
    **{number: [f"{number}", f"{number}.0", f" {number}"] for number in (1, 7, 70, 2**60, 2**60 + 1)},
    **{name: [name, f"{name}\t"] for name in ("007", "ab", "AB", "nadia", "é", "7.5", "v7.0", "v7")},
    **{f"patient-{number:020}": [f"patient-{number:020}"] for number in range(12)},
    None: [None, "N/A", "Unknown", " "],
}
AUDIT = {"group_col": ["sex", "race"], "prediction_col": ["old", "new"], "by": "month", "id_col": "patient"}
MISSING = {"missing_value": "unknown", "drop_missing": True}


def visits(seed, rows=300):
    """What some rows mean, and a frame of them as they were typed."""
    chance, columns = random.Random(seed), SPELLINGS | {"patient": IDS}
    meant = [
        {
            name: chance.choice([each for each in values if each is not None] * 9 + [None])
            for name, values in columns.items()
        }
        | {"n": chance.choice([0, 1, 1, 2, 30, 2 * 10**9]), "w": chance.choice([0, 0.5, 1, 1, 2.25, None])}
        for _ in range(rows)
    ]
    typed = [row | {name: chance.choice(values[row[name]]) for name, values in columns.items()} for row in meant]
    return meant, pd.DataFrame(typed)


def by_hand(meant, attribute, model, amounts):
    """The sums of each slice and group, and the ids of each slice, one id at a time."""
    corners = defaultdict(lambda: defaultdict(lambda: [0.0] * 4))
    for row in meant:
        complete = None not in [row[name] for name in (attribute, model, "actual", "month", "patient", *amounts)]
        if complete and (amount := math.prod(row[name] for name in amounts)):
            corners[row["month"], row[attribute]][row["patient"]][LABELS.index((row[model], row["actual"]))] += amount
    sums = {unit: reduce(add, map(sums_of_one_id, people.values())) for unit, people in corners.items()}
    return sums, {
        month: len({id for unit in corners if unit[0] == month for id in corners[unit]}) for month, _ in corners
    }


def flat(sums):
    return [number for part in astuple(sums) for number in part]


def check(source, meant, amounts=()):
    options = {{"n": "count_col", "w": "weight_col"}[name]: name for name in amounts}
    report = run_audit(source, **AUDIT, **MISSING, **options)
    assert len(report.attributes) == 8
    for entry in report.attributes:
        sums, ids = by_hand(meant, entry.name, entry.model, amounts)
        assert entry.ids == ids[entry.slice]
        assert {group.name for group in entry.groups} == {group for month, group in sums if month == entry.slice}
        for group in entry.groups:
            assert flat(group.ids) == pytest.approx(flat(sums[entry.slice, group.name]), rel=1e-12)


def workbook(table):
    table.to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


FILES = {
    "csv": lambda table, write: write(table.to_csv(index=False)),
    "json lines": lambda table, write: write(table.to_json(orient="records", lines=True)),
    "parquet": lambda table, write: write(table.to_parquet()),
    "workbook": lambda table, write: write(workbook(table)),
    "three formats": lambda table, write: [
        write(table[::3].to_csv(index=False), "a"),
        write(table[1::3].to_parquet(index=False), "b"),
        write(table[2::3].to_json(orient="records", lines=True), "c"),
    ],
}
AMOUNTS = pytest.mark.parametrize("amounts", ["", "n", "w", "nw"])


@AMOUNTS
@pytest.mark.parametrize("kind", FILES)
def test_a_file_gives_the_sums_of_one_id_at_a_time(write, kind, amounts):
    meant, table = visits(kind + amounts)
    check(FILES[kind](table, write), meant, amounts)


@pytest.mark.parametrize("amounts", ["", "nw"])
def test_a_frame_gives_them_too(convert, amounts):  # noqa: F811
    meant, table = visits(amounts)
    check(convert(table.reindex(range(len(table) + 2))), meant, amounts)


@AMOUNTS
@pytest.mark.parametrize("seed", range(3))
def test_tiny_blocks_and_constant_merging_change_nothing(write, monkeypatch, seed, amounts):
    monkeypatch.setattr(files, "BLOCK_SIZE", 64 << 2 * seed)
    monkeypatch.setattr(ledger, "_UNMERGED", seed)
    meant, table = visits(seed)
    check(FILES["csv"](table, write), meant, amounts)
