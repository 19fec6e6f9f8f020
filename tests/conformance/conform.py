"""Runs one-line programs through frit and through NumPy, and lists those that disagree.

A case is statements joined by `;`, the last an expression; `\\n` is a line break. The names in
inputs.py are loaded from files. dtype, shape and every bit must agree, unless the case ends in
  #~          within a few roundings
  #~ EXPR     within a few roundings of EXPR (where NumPy's own answer is the less accurate)
  #= EXPR     exactly EXPR
  #>          the same text must be printed; the last statement may be of any kind
  #! WORDS    refused: exit status 1 and a message that holds each word
`for NAME in A B C: CASE` stands for CASE with each word in place of {NAME}, and nests.
The environment variable FRIT names the command.
"""

import argparse
import ast
import itertools
import os
import re
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import oracle
from inputs import INPUTS

FRIT = Path(os.environ.get("FRIT", "build/frit")).absolute()


class Case:
    def __init__(self, line: str, inputs: Path, result_file: Path) -> None:
        self.line = line
        self.result_file = result_file
        self.text, _, mark = line.replace("\\n", "\n").partition(" #")
        self.mark, self.detail = mark[:1], mark[1:].strip()
        self.names = INPUTS.keys() & re.findall(r"\w+", f"{self.text} {self.detail}")
        self.program = "".join(f'{name} = load("{inputs / name}.npy")\n' for name in self.names)
        if self.mark in (">", "!"):
            self.program += self.text
        else:
            last = ast.parse(self.text).body[-1]
            self.expression = ast.get_source_segment(self.text, last)
            self.statements = self.text[: self.text.rindex(self.expression)].rstrip("; ")
            self.program += f'{self.statements}\nsave("{result_file}", {self.expression})'

    def run(self) -> subprocess.CompletedProcess:
        # As a file, so that no last expression is printed; a refused one must still be evaluated.
        command = [FRIT, "-e", self.program] if self.mark == "!" else [FRIT]
        return subprocess.run(
            command, input=self.program, capture_output=True, text=True, timeout=300
        )

    def problem(self, run: subprocess.CompletedProcess) -> str | None:
        outcome = f"exit {run.returncode}: {run.stderr.strip()[:300]}"
        if self.mark == "!":
            cause = run.stderr.partition("\n")[0].partition("error:")[2].lower()
            is_named = all(word in cause for word in self.detail.lower().split())
            return None if run.returncode == 1 and is_named else outcome
        if run.returncode != 0:
            return outcome
        scope = oracle.numpy_names() | {name: INPUTS[name].copy(order="K") for name in self.names}
        if self.mark == ">":
            return text_difference(run.stdout, oracle.run(self.text, scope))
        oracle.run(self.statements, scope)
        want = np.asarray(eval(self.detail or self.expression, scope))
        return oracle.difference(np.load(self.result_file), want, *self.tolerances(want))

    def tolerances(self, want: np.ndarray) -> tuple[float, float]:
        if self.mark != "~" or want.dtype.kind not in "fc":
            return 0, 0
        limits = np.finfo(want.dtype)
        if "edge_" in self.text:  # one function of exact inputs: judged value by value
            return 4 * limits.eps, 4 * limits.smallest_subnormal
        scale = np.abs(want[np.isfinite(want)]).max(initial=0)
        return 16 * limits.eps, 16 * limits.eps * scale


def text_difference(got: str, want: str) -> str | None:
    if not want:
        return "the case prints nothing"
    for got_line, want_line in itertools.zip_longest(got.split("\n"), want.split("\n")):
        if got_line != want_line:
            return f"got  {got_line!r}\n    want {want_line!r}"
    return None


def expand(line: str) -> list[str]:
    head, _, rest = line.partition(": ")
    if not head.startswith("for ") or "{" + head.split()[1] + "}" not in rest:
        return [line]
    _, name, _, *words = head.split()
    return [case for word in words for case in expand(rest.replace("{" + name + "}", word))]


def read(path: Path) -> list[str]:
    lines = (line for line in path.read_text().splitlines() if line and line[0] != "#")
    return [case for line in lines for case in expand(line)]


def count_failures(lines: list[str], folder: Path) -> int:
    for name, array in INPUTS.items():
        np.save(folder / f"{name}.npy", array)
    cases = [Case(line, folder, folder / f"{number}.npy") for number, line in enumerate(lines)]
    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for case, run in zip(cases, pool.map(Case.run, cases), strict=True):
            if problem := case.problem(run):
                print(f"{case.line}\n    {problem}")
                failures += 1
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    every_file = sorted(Path(__file__).with_name("cases").glob("*.txt"))
    parser.add_argument("files", nargs="*", type=Path, default=every_file)
    parser.add_argument("--only", default="", help="run the cases that hold this text")
    options = parser.parse_args()

    lines = [line for path in options.files for line in read(path) if options.only in line]
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        failures = count_failures(lines, Path(folder))
    print(f"{len(lines) - failures} passed, {failures} failed")
    return 1 if failures or not lines else 0


if __name__ == "__main__":
    sys.exit(main())
