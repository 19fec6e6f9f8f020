"""Times each array function of frit's language alone, beside NumPy or SciPy.

The calls are in sweep.txt. Each side computes every result into C-ordered memory. The exit status
is 1 if a call fails, or is slower in frit at 100,000 elements or more.
"""

import argparse
import ast
import math
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from beside_numpy import FRIT, Call, Race, Times

TABLE = Path(__file__).with_name("sweep.txt")
LEAST_JUDGED_SIZE = 100_000
SECONDS = 0.01


@dataclass
class Table:
    inputs: dict[str, str]  # by name, the NumPy expression that makes it
    calls: list[Call]
    untimed: set[str]


def read_table() -> Table:
    table = Table({}, [], set())
    for line in TABLE.read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        if line.startswith("untimed:"):
            table.untimed.update(line.split()[1:])
        elif definition := re.fullmatch(r"(\w+) = (.*)", line):
            table.inputs[definition[1]] = definition[2]
        else:
            loop = re.fullmatch(r"for f in ([^:]*): (.*)", line)
            texts = [loop[2].replace("{f}", name) for name in loop[1].split()] if loop else [line]
            for text in texts:
                ours, _, theirs = text.partition(" #= ")
                table.calls.append(Call(ours.strip(), theirs or ours))
    return table


def names_in(texts: Iterable[str]) -> set[str]:
    """The names in the expressions, with dotted ones whole and each attribute as `.name` too."""
    names = set()
    for text in texts:
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Name | ast.Attribute):
                names.add(ast.unparse(node))
            if isinstance(node, ast.Attribute):
                names.add("." + node.attr)
    return names


def functions_missing_from(table: Table) -> list[str]:
    reference = subprocess.run([FRIT, "--reference"], capture_output=True, text=True, check=True)
    known = names_in(call.frit for call in table.calls)

    def is_known(function: str) -> bool:
        owner, _, member = function.rpartition(".")
        is_method = owner in ("ndarray", "Generator", "ufunc")
        return (
            function in known
            or any(fnmatchcase(function, pattern) for pattern in table.untimed)
            or (is_method and (member in known or f".{member}" in known))
        )

    functions = re.findall(r"^\| `([\w.]+)[(`]", reference.stdout, re.MULTILINE)
    if not functions:
        sys.exit("frit --reference listed no functions")
    return [function for function in functions if not is_known(function)]


def measure(table: Table, calls: list[Call], size: int) -> dict[Call, Times]:
    print(f"timing {len(calls)} calls on {size:,} elements", file=sys.stderr)
    race = Race(f"n = {size}; side = {math.isqrt(size)}; rng = random.default_rng(0)")
    needed = names_in(text for call in calls for text in (call.frit, call.numpy))
    with tempfile.TemporaryDirectory() as folder:
        for name, expression in table.inputs.items():
            if name in needed:
                race.add_input(name, expression, Path(folder))
        run = race.run_and_confirm if size >= LEAST_JUDGED_SIZE else race.run
        return run(calls, SECONDS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="time the calls that match this pattern")
    parser.add_argument("--sizes", nargs="+", type=float, default=[1e3, 1e5, 1e7])
    options = parser.parse_args()
    table = read_table()
    calls = [call for call in table.calls if re.search(options.only, call.frit)]
    if not calls:
        parser.error(f"no call matches {options.only}")
    missing = functions_missing_from(table)

    results = {int(size): measure(table, calls, int(size)) for size in options.sizes}

    print("frit's time in microseconds, and NumPy's time over frit's")
    print(" " * 48 + "".join(f"{size:>21,}" for size in results))
    losses = 0
    for call in calls:
        pairs = {size: times[call] for size, times in results.items()}
        loses = any(
            math.isnan(ours) or (size >= LEAST_JUDGED_SIZE and ours > theirs)
            for size, (ours, theirs) in pairs.items()
        )
        losses += loses
        columns = "".join(f"{ours:12.1f} {theirs / ours:7.2f}x" for ours, theirs in pairs.values())
        print(f"{call.frit[:48]:48}{columns}{'  <-' if loses else ''}")
    for size, times in results.items():
        if ratios := [theirs / ours for ours, theirs in times.values() if ours > 0]:
            print(f"{size:,} elements: geometric mean {statistics.geometric_mean(ratios):.2f}x")
    if missing:
        print(f"not in {TABLE.name}: {' '.join(missing)}")
    print(f"{losses} of {len(calls)} calls failed or were slower")
    return 1 if losses else 0


if __name__ == "__main__":
    sys.exit(main())
