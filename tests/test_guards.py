"""Tables that are not one row per person, and formats beside CSV."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from samples import COUNTS, CSV, frame, table_of, with_note

from fairness_checker import FairnessWarning, InputError, Tally, count_outcomes, load_example, run_audit

PEOPLE = load_example("loans")
GROUPED = PEOPLE.value_counts(["group", "prediction", "actual"]).rename("n").reset_index()
SPLIT = PEOPLE.value_counts().rename("n").reset_index()


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("n", "--count-col"),
        ("Freq", "--count-col"),
        ("count(*)", "--count-col"),
        ("sample_weight", "--weight-col"),
        ("Model ID", "--by"),
    ],
)
def test_counts_warn_of_a_telling_name_unless_it_is_ignored(name, flag):
    with pytest.warns(FairnessWarning, match=flag):
        assert count_outcomes(frame(with_note("2", name))) == COUNTS
    assert count_outcomes(frame(with_note("2", name)), ignore_col=name) == COUNTS


@pytest.mark.parametrize("command", ["equal-opportunity", "audit"])
@pytest.mark.parametrize(
    "table",
    [GROUPED, SPLIT, SPLIT.assign(share=SPLIT["n"] / 2001 + SPLIT.index).reset_index()],
    ids=["plain", "split", "with measures"],
)
def test_the_commands_refuse_an_aggregated_table_and_the_library_warns(run, write, command, table):
    for path in (write(table.to_csv(index=False)), write(table.to_parquet(), "table.parquet")):
        result = run(command, "--file", path)
        assert (result.exit_code, "--count-col" in result.stderr) == (2, True)
        assert [run(command, "--file", path, flag, "n").exit_code for flag in ("--count-col", "--ignore-col")] == [0, 0]
    with pytest.warns(FairnessWarning, match="table of counts"):
        assert count_outcomes(table).rows == len(table)


@pytest.mark.parametrize(("name", "code"), [("size", 2), ("0", 2), ("f0_", 2), ("applicants", 0)])
def test_a_count_under_another_name(run, name, code):
    result = run("equal-opportunity", "--file", "-", input=GROUPED.rename(columns={"n": name}).to_csv(index=False))
    assert (result.exit_code, "--count-col" in result.stderr) == (code, code == 2)
    assert run("equal-opportunity", "--file", "-", input=with_note("500", name)).stderr == ""


@pytest.mark.parametrize("rows", [12, 40, 2000])
def test_people_with_an_id_an_age_and_an_n_are_not_refused(run, rows):
    people = (
        PEOPLE.sample(rows, random_state=0)
        .reset_index()
        .assign(n=lambda t: t.index % 5, age=lambda t: 18 + t["index"] % 60)
    )
    result = run("equal-opportunity", "--file", "-", input=people.to_csv(index=False))
    assert (result.exit_code != 2, "--count-col" in result.stderr) == (True, False)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (table_of((1, 2, 3, 4), (5, 6, 7, 8)) + "Total,6,8,10,12\n", {}),
        (table_of((1, 2, 3, 4), (5, 6, 7, 8)) + "All,6,8,10,12\n", {}),
        (GROUPED.to_csv(index=False) + "Grand Total,,,2000\n", {"count_col": "n", "drop_missing": True}),
        (SPLIT.to_csv(index=False) + "1,1,A,Total,160\n", {"count_col": "n"}),
        (CSV + "4,6,TOTAL\n", {"positive_prediction": 1, "positive_actual": 1}),
    ],
)
def test_a_totals_row_is_refused_as_what_it_is(write, content, options):
    for source in (write(content), frame(content)):
        with pytest.raises(InputError, match="is a totals row"):
            count_outcomes(source, **options)


def test_a_totals_row_that_is_named_in_an_unread_column(write):
    rows = "id,group,prediction,actual\n1,a,1,1\n2,a,0,1\n3,b,1,1\n"
    with pytest.raises(InputError, match="'2, 3' is a totals row"):
        count_outcomes(write(rows + "Total,,2,3\n"))
    with pytest.raises(InputError, match="cannot be read as 0/1"):
        count_outcomes(write(rows + "4,,9,9\n"))
    grades = write("group,prediction\na,1\na,1\nb,5\n,2\n")
    with pytest.warns(FairnessWarning, match="Dropped 1 row"):
        assert count_outcomes(grades, actual_col=None, positive_prediction=5, drop_missing=True).rows == 3


def test_people_may_be_called_total(write):
    assert list(count_outcomes(write(CSV.replace("north", "Total")))) == ["Total", "south"]
    with pytest.raises(InputError, match="totals row"):
        Tally.from_dataframe(frame(table_of((1, 2, 3, 4)) + "Total,1,2,3,4\n"))


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, startrow=3, startcol=2, index=False)
    return file.getvalue()


def test_a_workbook_needs_a_sheet_only_if_several_fit(write):
    notes, empty = pd.DataFrame({"about": ["May"]}), pd.DataFrame()
    assert count_outcomes(write(workbook(Empty=empty, Notes=notes, May=frame()))) == COUNTS
    both = write(workbook(May=frame().head(2), June=frame()))
    with pytest.raises(InputError, match=r"'May' and 'June' all have.*--sheet"):
        count_outcomes(both)
    assert (count_outcomes(both, sheet="june"), run_audit(both, sheet="june").settings.sheet) == (COUNTS, "June")
    with pytest.raises(InputError, match="no sheet 'July'"):
        count_outcomes(both, sheet="July")
    with pytest.raises(InputError, match=r"missing columns.*'about'"):
        count_outcomes(write(workbook(Notes=notes)))


@pytest.mark.parametrize("limit", ["_MOST_BYTES", "_MOST_UNPACKED"])
def test_a_workbook_has_a_size_limit(write, monkeypatch, limit):
    monkeypatch.setattr(f"fairness_checker._formats.workbooks.{limit}", 1000)
    with pytest.raises(InputError, match="over the limit"):
        count_outcomes(write(workbook(May=frame())))


def test_json_lines(write):
    lines = frame().astype({"prediction": bool}).assign(groups=[[]] * 9).to_json(orient="records", lines=True)
    for content in (lines, "\ufeff" + lines.replace("\n", "\r\n\n"), gzip.compress(lines.encode())):
        assert count_outcomes(write(content)) == COUNTS
    for late, message in (
        ('{"id": 7}', "missing in 1 row"),
        ('{"group": "a"', "line 2,701 is not"),
        ('{"group": [1]}', "list"),
    ):
        with pytest.raises(InputError, match=message):
            count_outcomes(write(lines * 300 + late))


@pytest.mark.parametrize(
    ("rows", "positive"),
    [("female,hired\nmale,hired\nmale,no\n", "hired"), ("female,hired\nmale,hired\nmale,no\n", "no")],
)
def test_a_row_may_hold_the_names_of_its_columns(write, rows, positive):
    options = {"group_col": "female", "prediction_col": "hired", "actual_col": None, "positive_prediction": positive}
    for source in (write("female,hired\n" + rows), frame("female,hired\n" + rows)):
        assert [each.rows for each in count_outcomes(source, **options).values()] == [1, 2]


CUTOFFS = (
    "cutoff,group,tp,fn,fp,tn\n25_abs,F,10,90,5,95\n25_abs,M,20,80,5,95\n50_pct,F,90,10,5,95\n50_pct,M,85,15,5,95\n"
)
ATTRIBUTES = "what,group,tp,fn,fp,tn\nsex,F,90,10,5,95\nsex,M,90,10,5,95\nrace,X,10,10,5,95\nrace,Y,170,10,5,95\n"


@pytest.mark.parametrize(("content", "column"), [(CUTOFFS, "cutoff"), (ATTRIBUTES, "what")])
def test_the_same_people_under_each_value_are_refused(write, content, column):
    for source in (write(content), frame(content), write(frame(content).to_parquet(), "table")):
        with pytest.raises(InputError, match=f"(?s)'{column}'.*--by.*--ignore-col"):
            count_outcomes(source)
        assert count_outcomes(source, ignore_col=column).rows == 800
        assert [each.rows_read for each in run_audit(source, by=column).attributes] == [400, 400]
    with pytest.raises(InputError, match="counted several times"):
        Tally.from_dataframe(frame(content))


def test_blocks_are_found_past_the_first_rows_and_within_slices():
    groups = pd.DataFrame({"group": [f"g{number}" for number in range(2500)], "tp": 1, "fn": 1, "fp": 1, "tn": 1})
    with pytest.raises(InputError, match="'cutoff'"):
        count_outcomes(pd.concat([groups.assign(cutoff=1), groups.assign(cutoff=2, tp=2, fn=0)]))
    assert run_audit(frame(CUTOFFS).assign(name=list("xxyy")), by="cutoff").outcome == "fail"


def test_other_repeats_are_summed_aloud():
    sites = frame("note,site,group,tp,fn,fp,tn\n1,x,a,5,5,1,1\n2,x,b,4,6,1,1\n3,y,a,30,10,2,2\n4,y,b,20,20,2,2\n")
    with pytest.warns(FairnessWarning, match="over column 'site'"):
        assert count_outcomes(sites)["a"].positives == 50
    assert count_outcomes(sites, ignore_col="site")["b"].tp == 24


def test_with_a_count_column_the_sign_is_a_warning():
    with pytest.warns(FairnessWarning, match="each value of column 'age_band'"):
        assert count_outcomes(SPLIT, count_col="n").rows == 2000
    assert count_outcomes(SPLIT.iloc[1:], count_col="n").rows == 2000 - SPLIT["n"][0]


@pytest.mark.parametrize("names", ["num_children x{}", "n col_{}", "col_0 col_1{}"])
def test_many_features_are_no_grid(run, names):
    first, pattern = names.split()
    features = np.random.default_rng(0).integers(0, 200, (500, 161))
    table = pd.DataFrame(features, columns=[first, *map(pattern.format, range(160))])
    people = pd.concat([PEOPLE.sample(500, random_state=0, ignore_index=True), table], axis=1)
    assert run("equal-opportunity", "--file", "-", input=people.to_csv(index=False)).exit_code == 0


def test_all_others_is_a_group():
    for others in (["Black"], ["Black", "Asian"]):
        rows = "".join(f"{name},{100 // len(others)},50,50,50\n" for name in others)
        everyone = ",".join(str(each * len(others)) for each in (100 // len(others), 50, 50, 50))
        assert "All others" in count_outcomes(frame(f"group,tp,fn,fp,tn\n{rows}All others,{everyone}\n"))


def test_a_total_that_is_no_sum_is_a_warning_and_each_refusal_has_an_override():
    with pytest.warns(FairnessWarning, match="'Total' like any other"):
        assert len(count_outcomes(frame(table_of((1, 2, 3, 4), (5, 6, 7, 8)) + "Total,9,9,9,9\n"))) == 3
    summed = frame(table_of((1, 2, 3, 4), (5, 6, 7, 8)) + "Total,6,8,10,12\n")
    assert len(count_outcomes(summed, exact_groups=True)) == 3


def test_a_table_of_rates_is_told_of_the_four_counts():
    with pytest.raises(InputError, match="tp, fn, fp and tn"):
        count_outcomes(frame("group,tpr,fpr\na,0.9,0.1\n"))


def test_a_row_for_everybody_does_not_hide_the_blocks(write):
    rows = "All,All,160,40,10,190\nsex,F,72,28,5,95\nsex,M,88,12,5,95\nrace,B,39,31,5,95\nrace,W,121,9,5,95\n"
    with pytest.raises(InputError, match="total the same under each value of column 'attribute'"):
        count_outcomes(write("attribute,group,tp,fn,fp,tn\n" + rows))


def test_blocks_are_noticed_in_an_index_and_in_strata():
    table = pd.DataFrame({"cutoff": [1, 1, 2, 2], "group": list("FMFM"), "tp": [10, 20, 90, 85], "fp": 5, "tn": 95})
    table["fn"] = 100 - table.tp
    with pytest.raises(InputError, match="total the same under each value of column 'cutoff'"):
        count_outcomes(table.set_index("cutoff"))
    with pytest.raises(InputError, match=r"'cutoff' from the index, call reset_index\(\)"):
        run_audit(table.set_index("cutoff"), by="cutoff")
    with pytest.warns(
        FairnessWarning, match="as many actual positives and negatives under each value of column 'cutoff'"
    ):
        run_audit(table, adjust_for="cutoff")
    assert run_audit(table.assign(tn=[5, 95, 95, 5]), adjust_for="cutoff").warnings == []
