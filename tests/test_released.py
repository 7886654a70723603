"""Programs written against a release keep working: its names, signatures, flags and results are held here.

The files in stored/ record what that release offered and printed. They are never regenerated.
"""

import importlib
import inspect
import json

import pytest
from samples import STORED, holds

from fairness_checker.cli import cli

RELEASED = json.loads((STORED / "interface_1534d37.json").read_text(encoding="utf-8"))
RESULTS = json.loads((STORED / "results_1534d37.json").read_text(encoding="utf-8"))


def find(path):
    module, _, names = path.partition(":")
    found = importlib.import_module(module)
    for name in names.split("."):
        found = getattr(found, name)
    return found


def parameters(function):
    """Each parameter's kind, and its default if it has one."""
    return {
        name: [each.kind.name, None if each.default is each.empty else repr(each.default)]
        for name, each in inspect.signature(function).parameters.items()
    }


@pytest.mark.parametrize("path", RELEASED["names"])
def test_a_released_name_is_still_there(path):
    assert find(path) is not None


@pytest.mark.parametrize(("path", "released"), RELEASED["signatures"].items(), ids=RELEASED["signatures"])
def test_a_released_call_still_binds(path, released):
    now = parameters(find(path))
    for name, (kind, default) in released.items():
        assert now[name][0] == kind
        assert default in (None, now[name][1])
    positional = [name for name, (kind, _) in released.items() if kind == "POSITIONAL_OR_KEYWORD"]
    assert list(now)[: len(positional)] == positional
    assert all(default is not None for name, (_, default) in now.items() if name not in released)


@pytest.mark.parametrize("name", ["Dataset", "GroupMetric", "FairnessReport"])
def test_the_fixed_models_have_exactly_their_fields(name):
    path = f"fairness_checker.models:{name}"
    assert list(find(path).model_fields) == list(RELEASED["signatures"][path])


@pytest.mark.parametrize(("command", "flags"), RELEASED["flags"].items(), ids=RELEASED["flags"])
def test_a_released_flag_is_still_taken(command, flags):
    now = {flag: getattr(each, "is_flag", False) for each in cli.commands[command].params for flag in each.opts}
    assert flags.items() <= now.items()


@pytest.mark.parametrize("case", RESULTS, ids=lambda case: f"{case['example']}: {case['arguments']}")
def test_a_released_command_gives_its_result(run, case):
    rows = run("example", case["example"]).stdout
    result = run(*case["arguments"].split(), "--file", "-", "--format", "json", input=rows)
    assert result.exit_code == case["exit_code"]
    assert holds(json.loads(result.stdout), case["result"])
