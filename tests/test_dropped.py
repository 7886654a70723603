"""What dropped rows, unseen outcomes and unknown groups do to the evidence."""

import itertools
import json
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import quiet, table_of, tally_of

from fairness_checker import (
    FairnessWarning,
    InputError,
    Tally,
    compute_equal_opportunity,
    count_outcomes,
    render_audit,
    run_audit,
)

pytestmark = quiet


def table(*rows, more=()):
    """Rows of a group, a decision, an outcome and a number of people."""
    return pd.DataFrame(rows, columns=["group", "prediction", "actual", "n", *more])


def counted(**groups):
    return [
        (name, decision, 1, n) for name, counts in groups.items() for decision, n in zip((1, 0), counts, strict=True)
    ]


def audit(rows, more=(), **options):
    return run_audit(table(*rows, more=more), count_col="n", drop_missing=True, **options)


def words(report):
    return " ".join(render_audit(report).split())


LENDER = [*counted(a=(800, 0), b=(300, 0)), ("a", 0, None, 100), ("b", 0, None, 680)]
NO_GROUP = [*counted(a=(850, 150), b=(390, 110)), (None, 1, 1, 280), (None, 0, 1, 220)]
FEW = [*counted(a=(900, 100), b=(450, 50)), ("a", None, 1, 5), ("b", 1, None, 4), ("b", 0, None, 6)]
FAILING = [*counted(a=(900, 100), b=(200, 300)), ("a", None, 1, 10), ("b", None, 1, 20)]
AT_RANDOM = [*counted(a=(900, 100), b=(450, 50)), (None, 1, 1, 900), (None, 0, 1, 100)]


@pytest.mark.parametrize(
    ("rows", "ends", "evidence", "said"),
    [
        (LENDER, (300 / 980, 1), "inconclusive", "none of the 780 got prediction = 1, against 100% of the rest"),
        (
            NO_GROUP,
            (0.6136, 1),
            "inconclusive",
            "56% of the 500 actual positives among them got prediction = 1, against 83% of the rest",
        ),
        (FEW, (0.9876, 1), "pass", "cannot change the verdict"),
        (FAILING, (0.4269, 0.4748), "fail", "cannot change the verdict"),
        (AT_RANDOM, (0.75 / (18 / 19), 1), "pass", "anywhere from 0.79 to 1.00"),
    ],
)
def test_the_range_and_what_it_does_to_the_evidence(rows, ends, evidence, said):
    verdict = (report := audit(rows)).attribute().equal_opportunity
    assert (verdict.ratio_range, verdict.evidence) == (pytest.approx(ends, abs=5e-5), evidence)
    assert said in words(report)
    assert ("Find out the missing values" in words(report)) == (ends[0] < 0.8 <= ends[1])
    assert "collect more" not in words(report).lower()


def test_nothing_dropped_has_no_range():
    assert audit(counted(a=(9, 1), b=(8, 2))).attribute().equal_opportunity.ratio_range is None


def test_the_negative_side_mirrors_it():
    flipped = [(group, *(None if label is None else 1 - label for label in labels), n) for group, *labels, n in LENDER]
    assert (
        audit(flipped, favourable="negative").attribute().equal_opportunity
        == audit(LENDER).attribute().equal_opportunity
    )


def ratio(rows):
    found = {name: [decision for group, decision, outcome in rows if group == name and outcome] for name in "abc"}
    rates = [Fraction(sum(each), len(each)) for each in found.values() if each]
    return min(rates) / max(rates) if max(rates) else 1


LABEL = st.sampled_from([0, 1, None])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 1), st.just(1)), max_size=12),
    st.lists(
        st.tuples(st.sampled_from(["a", "b", "c", None]), LABEL, LABEL).filter(
            lambda row: None in row and any(each is not None for each in row)
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_the_range_against_every_way_to_fill_in(complete, partial):
    complete = [("a", 1, 1), ("b", 1, 1), ("c", 0, 0), *complete]
    choices = [
        itertools.product(
            *(
                [value] if value is not None else values
                for value, values in zip(row, ("abc", (0, 1), (0, 1)), strict=True)
            )
        )
        for row in partial
    ]
    ratios = [float(ratio(complete + list(filled))) for filled in itertools.product(*choices)]
    low, high = audit([(*row, 1) for row in complete + partial]).attribute().equal_opportunity.ratio_range
    assert low <= min(ratios) and max(ratios) <= high
    if all(group for group, *_ in partial):
        assert low == min(ratios)
        assert high == 1 or high == max(ratios) or any(group == "c" for group, *_ in partial)


def test_a_suppressed_count_may_be_anyone(run, write):
    path = write("group,tp,fn,fp,tn\na,900,100,5,5\nb,810,190,5,5\nb,<11,8,1,1\n")
    arguments = ("audit", "--file", path, "--missing-value", "<11", "--drop-missing")
    assert [run(*arguments, *more).exit_code for more in ((), ("--require-evidence",))] == [0, 3]
    assert "any number of people" in " ".join(run(*arguments).stdout.split())


def test_dropped_rows_count_by_their_weight():
    rows = [("a", 1, 1, 100, 1), ("b", 1, 1, 100, 1), ("b", 0, None, 10, 30)]
    assert audit(rows, more=["w"], weight_col="w").attribute().equal_opportunity.ratio_range == (0.25, 1)


def test_rows_without_a_slice_could_be_in_any():
    rows = [(*row, month) for month in (1, 2) for row in counted(a=(900, 100), b=(900, 100))] + [("b", 0, 1, 500, None)]
    for entry in audit(rows, more=["month"], by="month").attributes:
        assert (entry.equal_opportunity.ratio_range, entry.equal_opportunity.evidence) == (
            pytest.approx((2 / 3, 1)),
            "inconclusive",
        )


def test_a_tally_keeps_what_they_show():
    halves = [count_outcomes(table(*LENDER[part::2]), count_col="n", drop_missing=True) for part in (0, 1)]
    stored = sum(Tally.from_json(half.to_json()) for half in halves).to_json()
    assert json.loads(stored)["schema_version"] == 3
    assert (
        run_audit(Tally.from_json(stored)).attribute().equal_opportunity == audit(LENDER).attribute().equal_opportunity
    )


def test_an_older_tally_knows_only_how_many_were_dropped():
    stored = json.loads(count_outcomes(table(*LENDER), count_col="n", drop_missing=True).to_json()) | {
        "schema_version": 1
    }
    del stored["provenance"]["dropped_rows"]
    verdict = run_audit(tally := Tally.from_json(json.dumps(stored))).attribute().equal_opportunity
    assert (verdict.ratio_range, verdict.evidence) == ((300 / 980, 1), "pass")
    assert json.loads(tally.to_json())["schema_version"] == 1


@pytest.mark.parametrize("command", ["equal-opportunity", "demographic-parity"])
@pytest.mark.parametrize(("rows", "warns"), [(NO_GROUP, True), (AT_RANDOM, True), (FEW, False)])
def test_a_single_check_warns_if_they_matter(run, write, command, rows, warns):
    result = run(command, "--file", write(table(*rows).to_csv(index=False)), "--count-col", "n", "--drop-missing")
    assert (result.exit_code, "could change the verdict" in result.stderr) == (0, warns)


def test_the_refusal_says_when_missing_outcomes_follow_the_decision():
    with pytest.raises(
        InputError, match=r"100% of those with a negative.*pass any model.*demographic-parity.*\n.*--drop-missing"
    ):
        count_outcomes(table(*LENDER), count_col="n")
    with pytest.raises(InputError, match=r"'actual'\.\nFill them in"):
        count_outcomes(table(*counted(a=(900, 100)), ("a", 1, None, 90), ("a", 0, None, 10)), count_col="n")


@pytest.mark.parametrize(
    ("a", "b", "side", "said"),
    [
        ((60, 0, 5, 50), (40, 0, 5, 90), "positive", True),
        ((50, 5, 0, 60), (90, 5, 0, 40), "negative", True),
        ((60, 0, 5, 50), (39, 0, 5, 90), "positive", False),
        ((600, 1, 5, 50), (400, 0, 5, 90), "positive", False),
        ((600, 0, 0, 50), (400, 0, 0, 90), "positive", False),
        ((600, 0, 5, 0), (400, 0, 5, 0), "positive", False),
    ],
)
def test_a_model_that_misses_nobody_is_doubted(run, write, a, b, side, said):
    for command in ("equal-opportunity", "audit"):
        text = " ".join(run(command, "--file", write(table_of(a, b)), "--favourable", side).stdout.split())
        assert (f"recorded only after a {side} decision" in text.partition("What to do next")[0]) == said


@pytest.mark.parametrize("name", ["Missing", "Unknown", "Not stated", "Declined to answer", "PREFER_NOT_TO_SAY"])
def test_a_verdict_that_turns_on_an_unknown_group_says_so(name):
    groups = dict(zip(("F", "M", name), tally_of((80, 20), (100, 0), (50, 50)).values(), strict=True))
    with pytest.warns(FairnessWarning, match="turns on .* pass, at 0.8000.*--missing-value"):
        assert not compute_equal_opportunity(Tally(groups)).overall_pass
    assert [
        any("turns on" in each for each in run_audit(Tally(groups), threshold=limit).warnings)
        for limit in (0.5, 0.8, 0.9)
    ] == [False, True, False]
