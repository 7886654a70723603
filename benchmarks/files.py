"""Time and peak memory of whole processes that read a CSV, taking turns in one run.

This process imports nothing large, because a child's peak memory starts from its parent's.
"""

import compileall
import json
import math
import os
import shlex
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
OURS = "fairness-checker"
MILLION = 1_000_000


@dataclass(frozen=True)
class Run:
    seconds: float
    mebibytes: float
    exit_code: int
    output: str


def csv_of(rows: int, groups: int = 6, form: str = "plain") -> Path:
    path = HERE.parent / ".bench-data" / f"{rows}-rows-{groups}-groups-{form}.csv"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        subprocess.run([sys.executable, HERE / "data.py", str(rows), str(groups), form, path], check=True)
    return path


def command(tool: str, path: Path) -> list[str | Path]:
    if tool == OURS:
        return [Path(sys.executable).with_name(OURS), "equal-opportunity", "--file", path, "--format", "json"]
    return [sys.executable, HERE / "peers.py", tool, path]


def measure(arguments: list[str | Path]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(time.perf_counter() - start, mebibytes, os.waitstatus_to_exitcode(status), output)


def ratio_in(run: Run) -> float:
    printed = json.loads(run.output)
    return printed["ratio"] if isinstance(printed, dict) else printed


def print_row(work: str, tool: str, runs: list[Run], base: list[Run]) -> None:
    seconds, base_seconds = (statistics.median(run.seconds for run in each) for each in (runs, base))
    spread = f"{min(run.seconds for run in runs):.2f} to {max(run.seconds for run in runs):.2f}"
    peak = max(run.mebibytes for run in runs)
    print(f"| {work} | {tool} | {seconds:.2f} | {spread} | {seconds / base_seconds:.2f} | {peak:,.0f} |", flush=True)


def race(rows: int, repeats: dict[str, int], groups: int = 6) -> None:
    """Run each tool as often as `repeats` says, and stop if any disagrees on the ratio."""
    path = csv_of(rows, groups)
    expected = ratio_in(measure(command(OURS, path)))  # also brings the file into the page cache
    runs: dict[str, list[Run]] = {tool: [] for tool in repeats}
    for turn in range(max(repeats.values())):
        for tool in (tool for tool in repeats if turn < repeats[tool]):
            runs[tool].append(run := measure(command(tool, path)))
            if not math.isclose(ratio_in(run), expected, rel_tol=1e-9):
                sys.exit(f"{tool} gives {ratio_in(run)} on {path.name}, and {OURS} gives {expected}")
    for tool in repeats:
        print_row(f"{rows:,} rows, {groups:,} groups", tool, runs[tool], runs[OURS])


def beside_the_plain_run(rows: int, base: str, variants: dict[str, tuple[str, str]], repeats: int) -> None:
    """Time each variant, a form of the file and a shell command, in turns with `base` on the plain file."""
    variants = {"plain": ("plain", base)} | variants
    paths = {name: csv_of(rows, form=form) for name, (form, _) in variants.items()}
    runs: dict[str, list[Run]] = {name: [] for name in variants}
    for _ in range(repeats):
        for name, (_, line) in variants.items():
            script = line.format(
                check=shlex.quote(str(command(OURS, paths[name])[0])), file=shlex.quote(str(paths[name]))
            )
            runs[name].append(run := measure(["bash", "-c", script]))
            if (run.exit_code == 2) != name.startswith("refusing"):
                sys.exit(f"{name}: exit code {run.exit_code}")
    medians = {name: statistics.median(run.seconds for run in each) for name, each in runs.items()}
    for name, seconds in medians.items():
        times, size = seconds / medians["plain"], paths[name].stat().st_size / paths["plain"].stat().st_size
        peak = max(run.mebibytes for run in runs[name])
        work = f"`{base.split()[1]}`, {rows // MILLION} million rows, {name}"
        print(f"| {work} | {seconds:.2f} | {times:.2f} | {times / size:.2f} | {peak:,.0f} |", flush=True)


def other_forms() -> None:
    check, audit = "{check} equal-opportunity --file {file}", "{check} audit --file {file}"
    weighted = {"weighted": ("plain", f"{check} --weight-col score")}
    sliced = {"in 72 slices": ("plain", f"{audit} --by age")}
    forms = {
        "every cell quoted": ("quoted", check),
        "CRLF": ("crlf", check),
        "through a pipe": ("plain", "cat {file} | {check} equal-opportunity --file -"),
        "refusing a malformed last row": ("malformed", check),
        "refusing an id as the group": ("plain", f"{check} --group-col id"),
        "refusing a score as the decision": ("plain", f"{check} --prediction-col score"),
    }
    print("\n| Work | Median s | ÷ plain | ÷ plain, per byte | Peak MiB |\n|---|--:|--:|--:|--:|")
    beside_the_plain_run(10 * MILLION, check, forms | weighted, repeats=5)
    beside_the_plain_run(100 * MILLION, check, weighted, repeats=1)
    beside_the_plain_run(10 * MILLION, audit, sliced, repeats=5)
    beside_the_plain_run(100 * MILLION, audit, sliced, repeats=1)


def main() -> None:
    compileall.compile_dir(HERE.parent / "fairness_checker", quiet=1)  # as pip does for an installed package
    print("| Work | Tool | Median s | Range | Time ÷ ours | Peak MiB |\n|---|---|--:|--:|--:|--:|")
    engines = [OURS, "duckdb", "polars"]
    race(1000, dict.fromkeys([*engines, "fairlearn"], 9))
    race(10 * MILLION, dict.fromkeys(engines, 21) | {"fairlearn": 1})
    race(100 * MILLION, dict.fromkeys(engines, 3))
    race(10 * MILLION, dict.fromkeys(engines, 5), groups=10_000)
    other_forms()


if __name__ == "__main__":
    main()
