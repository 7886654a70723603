"""The notebooks run, their saved outputs are current, and the package is their export."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import ROOT

import fairness_checker

BIN = Path(sys.executable).parent
NOTEBOOKS = sorted(
    path.relative_to(ROOT) for path in ROOT.glob("nbs/**/*.ipynb") if ".ipynb_checkpoints" not in path.parts
)


def nbdev(folder, tool, *arguments):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([BIN / tool, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def copy_project(folder):
    shutil.copytree(ROOT / "nbs", folder / "nbs")
    shutil.copy(ROOT / "pyproject.toml", folder)
    return folder


def modules(folder):
    return {
        path.relative_to(folder): path.read_text(encoding="utf-8") for path in folder.glob("fairness_checker/**/*.py")
    }


def test_the_package_is_the_export_of_the_notebooks(tmp_path):
    nbdev(copy_project(tmp_path), "nbdev-export")
    assert modules(tmp_path) == modules(ROOT), "run `make export`, and delete any module whose notebook is gone"


def shown(path):
    """The words that a notebook's cells print or display. Pictures differ between machines, and are only counted."""
    words = []
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        for output in [] if "#| cluster\n" in cell["source"] else cell.get("outputs", []):
            data = output.get("data", {"text/plain": output.get("text", []) * (output.get("name") == "stdout")})
            texts = (["picture"] if kind.startswith("image/") else lines for kind, lines in sorted(data.items()))
            words += " ".join("".join(lines) for lines in texts).split()
    return [re.sub(r"(\d\.\d{10})\d+", r"\1", word) for word in words]  # the last digits of a float differ too


@pytest.fixture(scope="module")
def rerun(tmp_path_factory):
    folder = copy_project(tmp_path_factory.mktemp("project"))
    nbdev(folder, "nbdev-test", "--save")
    return folder


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=str)
def test_a_notebook_runs_and_shows_what_it_saved(rerun, notebook):
    assert shown(rerun / notebook) == shown(ROOT / notebook), "run `make outputs`"


def test_what_the_site_folds_in_a_lesson_is_folded_in_jupyter():
    for lesson in ROOT.glob("nbs/learn/*.ipynb"):
        for cell in json.loads(lesson.read_text(encoding="utf-8"))["cells"]:
            if re.search(r"^#\| (code-fold|hide)", "".join(cell["source"]), re.MULTILINE):
                assert cell["metadata"] == {"jupyter": {"source_hidden": True}}, f"fold cell {cell['id']} of {lesson}"


@pytest.mark.cluster
def test_the_dask_and_spark_cells_run():
    nbdev(ROOT, "nbdev-test", "nbs/guides/large_data.ipynb", "--flags", "cluster")


def test_every_public_name_imports_from_the_top():
    assert [getattr(fairness_checker, name).__name__ for name in fairness_checker.__all__] == fairness_checker.__all__
