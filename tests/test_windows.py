"""The command line in a process that lacks what Windows lacks, and whose console is cp1252."""

import json
import os
import subprocess
import sys

import pytest
from samples import CSV

AS_ON_WINDOWS = """
import mmap, os, runpy, signal, sys, types, warnings

sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))  # None makes an import fail
for module, names in {
    signal: "SIGALRM SIGHUP SIGKILL SIGPIPE SIGQUIT",
    os: "fork getuid O_NONBLOCK posix_fadvise pread sched_getaffinity sysconf",
    mmap: "MAP_PRIVATE MAP_SHARED PROT_READ PROT_WRITE",
}.items():
    for name in names.split():
        vars(module).pop(name, None)

def no_devices(event, arguments):
    if event == "open" and str(arguments[0]).startswith(("/dev/std", "/dev/fd")):
        raise FileNotFoundError(arguments[0])

sys.addaudithook(no_devices)
warnings.filterwarnings("error", category=EncodingWarning, module="fairness_checker")  # it would be cp1252

import click.core
click.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
runpy.run_module("fairness_checker", run_name="__main__")
"""
ACCENTED = CSV.replace("north", "Québécois").replace("south", "Māori").replace("group", "ethnicité")


@pytest.fixture
def check(tmp_path, write):
    """Run the command line beside a file of two groups. cp1252 has the é of one, and lacks the ā of the other."""
    write(ACCENTED, "données.csv")

    def run(arguments, stdin=""):
        return subprocess.run(
            [sys.executable, "-X", "warn_default_encoding", "-c", AS_ON_WINDOWS, *arguments.split()],
            input=stdin.encode(),
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        )

    return run


@pytest.mark.parametrize("command", ["equal-opportunity --file -", "audit --file données.csv"])
def test_text_is_in_the_consoles_encoding(check, command):
    done = check(f"{command} --group-col ethnicité", ACCENTED)
    assert done.returncode == 1, done.stderr
    assert "Québécois" in done.stdout.decode("cp1252")
    assert r"M\u0101ori" in done.stdout.decode("cp1252")


def test_documents_are_utf_8(check, tmp_path, write):
    write('group-col = "ethnicité"\nreference = "Māori"\n', "règles.toml")
    files = ["a.txt", "a.md", "a.html", "a.xml"]
    outputs = " ".join(f"--output {name}" for name in [*files, "-"])
    done = check(f"audit --file données.csv --policy règles.toml {outputs} --format json --plot a.svg")
    assert done.returncode == 1, done.stderr
    assert [group["name"] for group in json.loads(done.stdout)["attributes"][0]["groups"]] == ["Māori", "Québécois"]
    assert [name for name in [*files, "a.svg"] if "Māori" not in (tmp_path / name).read_text(encoding="utf-8")] == []


def test_an_error_is_in_the_consoles_encoding(check):
    done = check("equal-opportunity --file données.csv --group-col Māori")
    assert done.returncode == 2
    assert "ethnicité" in done.stderr.decode("cp1252")
    assert r"M\u0101ori" in done.stderr.decode("cp1252")


def test_a_wildcard_is_a_value_and_not_a_file_name(check, write):
    write("", "x")
    done = check("equal-opportunity --file - --missing-value ? --drop-missing --format json", CSV + "1,1,?\n")
    assert [group["group_name"] for group in json.loads(done.stdout)["groups"]] == ["north", "south"]
