"""The saved reference pages name every public name, field, policy key and command."""

import json
import re

import pytest
from pydantic import TypeAdapter
from samples import ROOT

import fairness_checker as fc
from fairness_checker._core.options import Waiver
from fairness_checker.cli import cli
from fairness_checker.counts import _StoredTally


def page(name):
    """The text that the cells of a reference page print or display."""
    cells = json.loads((ROOT / "nbs" / "reference" / f"{name}.ipynb").read_text(encoding="utf-8"))["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return "\n".join("".join(each.get("text") or each.get("data", {}).get("text/markdown", "")) for each in outputs)


def rows(name):
    """The names in the first column of a page's tables, and in its lists of options."""
    places = re.findall(r"^\| `[\w-]+`|^It also has these \[options.*", page(name), re.MULTILINE)
    return set(re.findall(r"`([\w-]+)`", " ".join(places)))


def test_every_public_name_has_an_entry():
    public = {name for module in fc._MODULES for name in getattr(fc, module).__all__}
    entries, parts = (set(re.findall(r"^### (\w+)$", page(name), re.MULTILINE)) for name in ("python", "results"))
    assert entries <= public <= entries | parts


@pytest.mark.parametrize("name", ["python", "results", "commands"])
def test_nothing_private_is_shown(name):
    assert not re.findall(r"\b_[A-Za-z]\w*(?<!_low)(?<!_high)(?<!_weighted)(?<!_negative)\b", page(name))


@pytest.mark.parametrize("model", [fc.FairnessReport, fc.AuditReport, _StoredTally, fc.Repair])
def test_every_field_of_the_json_is_listed(model):
    schema = TypeAdapter(model).json_schema()
    assert {field for each in [schema, *schema["$defs"].values()] for field in each.get("properties", ())} <= rows(
        "results"
    )


def test_the_options_are_the_flags_of_the_commands_and_the_fields_of_a_waiver():
    flags = {each.opts[0] for command in cli.commands.values() for each in command.params if each.opts[0][0] == "-"}
    assert rows("commands") == flags | set(Waiver.model_fields)


@pytest.mark.parametrize("command", cli.commands)
def test_every_command_has_an_example(command):
    assert f"\nfairness-checker {command} " in page("commands")
