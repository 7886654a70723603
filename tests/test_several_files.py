"""Lists and folders of files."""

import hashlib
import json

import pytest
from samples import CSV, HEADER, NORTH, SOUTH, frame, table_of, with_note

from fairness_checker import Dataset, FairnessWarning, InputError, count_outcomes

TWICE = {"north": NORTH + NORTH, "south": SOUTH + SOUTH}
TITLED = "June\n" + frame()[["group", "actual", "prediction"]].to_csv(index=False, sep=";")


@pytest.mark.parametrize(
    "second",
    [TITLED, frame().to_parquet(), frame().to_json(orient="records", lines=True), count_outcomes(frame()).to_json()],
    ids=["csv", "parquet", "json lines", "tally"],
)
def test_each_file_finds_its_own_header(write, second):
    paths = [write(CSV, "months/01.csv"), write(second, "months/later/02"), write(HEADER, "months/03.csv")]
    write("lock", "months/~$01.xlsx")
    assert count_outcomes(paths) == count_outcomes(paths[0].parent) == TWICE


def test_the_record_lists_every_file(run, write):
    paths = [write(CSV, "months/01.csv"), write(TITLED, "months/02.csv")]
    files = [{"path": str(path), "sha256": hashlib.sha256(path.read_bytes()).hexdigest()} for path in paths]
    for flags in (["--file", paths[0].parent], ["--file", paths[0], "--file", paths[1]]):
        report = json.loads(run("audit", *flags, "--format", "json").stdout)
        assert (report["files"], report["sha256"], report["attributes"][0]["rows_read"]) == (files, None, 18)
    assert files[1]["sha256"] in run("audit", *flags, "--format", "html").stdout
    policy = write('file = ["months/01.csv", "months/02.csv"]', "policy.toml")
    assert json.loads(run("audit", "--policy", policy, "--format", "json").stdout)["files"] == files
    assert len(Dataset.from_csv(paths[0].parent).actuals) == 18


@pytest.mark.parametrize(
    ("content", "message"),
    [(CSV + "1,1\n", "line 11"), (CSV + "1,,north\n", "a value is missing"), ("Read me", "missing columns")],
)
def test_an_error_names_its_file(write, content, message):
    with pytest.raises(InputError, match=f"02.csv: {message}"):
        count_outcomes([write(CSV, "01.csv"), write(content, "02.csv")])


def test_a_warning_names_its_file(write):
    with pytest.warns(FairnessWarning, match="^[^,]*02.csv: Column 'weight' was not used"):
        count_outcomes([write(CSV, "01.csv"), write(with_note("2", "weight"), "02.csv")])


@pytest.mark.parametrize("content", [CSV, frame().to_parquet()], ids=["csv", "parquet"])
def test_a_file_that_is_reached_twice_is_refused(run, write, tmp_path, content):
    path = write(content, "months/01")
    (tmp_path / "link").symlink_to(path)
    (tmp_path / "twin").hardlink_to(path)
    for again in (path, path.parent, tmp_path / "link", tmp_path / "twin"):
        with pytest.raises(InputError, match="one file"):
            count_outcomes([path, again])
    assert "one file" in run("audit", "--file", "-", "--file", "-", input=CSV).stderr


@pytest.mark.parametrize(
    ("name", "message", "times"),
    [("copy.csv", "same content", 2), ("_old.csv", "Skipped", 1), ("a=1/b.csv", "pooled", 2)],
)
def test_what_may_be_a_slip_in_a_folder_is_pointed_out(write, name, message, times):
    folder = write(CSV, "months/01.csv").parent
    write(CSV if name == "copy.csv" else TITLED, f"months/{name}")
    with pytest.warns(FairnessWarning, match=message):
        assert count_outcomes(folder).rows == 9 * times


def test_tallies_of_different_attributes_are_not_pooled(write):
    stored = [
        count_outcomes(frame(table_of((1, 2, 3, 4)).replace("group", name)), group_col=name).to_json() for name in "xy"
    ]
    with pytest.raises(InputError, match="different columns"):
        count_outcomes([write(text, f"{at}.json") for at, text in enumerate(stored)])
