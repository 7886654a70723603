"""Print a table of figures and, with `--save`, put it on the performance page."""

import json
import os
import platform
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

PAGE = Path(__file__).parent.parent / "nbs" / "guides" / "performance.ipynb"


def publish(heading: Sequence[str], rows: Iterable[Sequence[str]], libraries: Sequence[str], save: bool) -> None:
    """Print each row as it comes. Saving replaces the page's cell that begins with the same `heading`."""
    lines = [f"| {' | '.join(heading)} |\n", "|---|" + "--:|" * (len(heading) - 1) + "\n"]
    sys.stdout.writelines(lines)
    for row in rows:
        lines.append(f"| {' | '.join(row)} |\n")
        print(lines[-1], end="", flush=True)
    versions = ", ".join(f"{name} {version(name)}" for name in libraries)
    machine = f"{os.cpu_count()} cores, {platform.system()} on {platform.machine()}"
    machine += f", at a load average of {os.getloadavg()[2]:.1f}"
    lines += ["\n", f"Measured on {machine}, with Python {platform.python_version()}, {versions}."]
    print(*lines[-2:], sep="")
    if save:
        notebook = json.loads(PAGE.read_text(encoding="utf-8"))
        [cell] = (cell for cell in notebook["cells"] if cell["source"][:1] == lines[:1])
        cell["source"] = lines
        PAGE.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
