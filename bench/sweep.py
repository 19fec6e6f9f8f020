"""Times each array function of frit's language alone, beside NumPy or SciPy.

The calls are in sweep.txt. Each side computes every result into C-ordered memory. The exit status
is 1 if a call fails, or is slower in frit at 100,000 elements or more.
"""

import argparse
import ast
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

FRIT = Path(os.environ.get("FRIT", "build/frit")).absolute()
TABLE = Path(__file__).with_name("sweep.txt")
IMPORTS = """
import numpy as np
from scipy import ndimage, signal, stats
from scipy.spatial import distance
from scipy.special import *
from numpy import *
"""
LEAST_JUDGED_SIZE = 100_000
QUICK_SECONDS = 0.01
CAREFUL_SECONDS = 0.1  # for a second look at the calls that seem slower
SLOW_CALL_SECONDS = 0.1  # NumPy's calls are not repeated beyond this


@dataclass(frozen=True)
class Call:
    frit: str
    numpy: str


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


def in_c_order(result: object) -> object:
    if isinstance(result, np.ndarray):
        return np.ascontiguousarray(result)
    return [in_c_order(item) for item in result] if isinstance(result, tuple | list) else result


class Race:
    """The inputs of one size, and the means to time calls on them. Times are in microseconds."""

    def __init__(self, table: Table, calls: list[Call], size: int, folder: Path) -> None:
        side = math.isqrt(size)
        self.preamble = f"n = {size}; side = {side}; rng = random.default_rng(0)\n"
        self.scope: dict[str, Any] = {}
        exec(IMPORTS, self.scope)
        exec(self.preamble, self.scope)
        needed = names_in(text for call in calls for text in (call.frit, call.numpy))
        for name, expression in table.inputs.items():
            if name in needed:
                self.scope[name] = eval(expression, self.scope)
                np.save(folder / name, self.scope[name])
                self.preamble += f"{name} = load({json.dumps(str(folder / name) + '.npy')})\n"

    def time_numpy(self, call: Call, seconds: float) -> float:
        function: Callable[[], object] = eval(f"lambda: {call.numpy}", self.scope)
        times: list[float] = []
        total = 0.0
        while total < seconds or (len(times) < 3 and total < SLOW_CALL_SECONDS):
            start = time.perf_counter()
            in_c_order(function())
            times.append(time.perf_counter() - start)
            total += times[-1]
        return statistics.median(times) * 1e6

    def time_frit(self, calls: list[Call], seconds: float) -> list[float]:
        """NaN for a call that fails. One process times all the calls up to a failure."""
        times: list[float] = []
        while len(times) < len(calls):
            program = self.preamble + "".join(
                f"timeit(lambda: {call.frit}, seconds={seconds})\n" for call in calls[len(times) :]
            )
            run = subprocess.run([FRIT, "--json"], input=program, capture_output=True, text=True)
            times += [json.loads(line)["median_us"] for line in run.stdout.splitlines()]
            if len(times) < len(calls):
                cause = run.stderr.partition("\n")[0] or f"exit status {run.returncode}"
                print(f"{calls[len(times)].frit} failed: {cause}", file=sys.stderr)
                times.append(math.nan)
        return times

    def run(self, calls: list[Call], seconds: float) -> dict[Call, tuple[float, float]]:
        ours = self.time_frit(calls, seconds)
        return {
            call: (frit_time, self.time_numpy(call, seconds))
            for call, frit_time in zip(calls, ours, strict=True)
        }


def measure(table: Table, calls: list[Call], size: int) -> dict[Call, tuple[float, float]]:
    print(f"timing {len(calls)} calls on {size:,} elements", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        race = Race(table, calls, size, Path(folder))
        times = race.run(calls, QUICK_SECONDS)
        if size >= LEAST_JUDGED_SIZE:
            slower = [call for call, (ours, theirs) in times.items() if ours > theirs]
            times |= race.run(slower, CAREFUL_SECONDS)
    return times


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

    warnings.simplefilter("ignore")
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
