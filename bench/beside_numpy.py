"""Times calls in frit and in NumPy. Each side computes every result into C-ordered memory."""

import json
import math
import os
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

FRIT = Path(os.environ.get("FRIT", "build/frit")).absolute()
IMPORTS = """
import numpy as np
from scipy import ndimage, signal, stats
from scipy.spatial import distance
from scipy.special import *
from numpy import *
"""
SECOND_LOOK = 10  # how many times longer a call is timed again, if it seems slower
SLOW_CALL_SECONDS = 0.1  # NumPy's calls are not repeated beyond this


@dataclass(frozen=True)
class Call:
    frit: str
    numpy: str
    setup: str = ""  # statements that both sides run first, unless the call before had the same


class Times(NamedTuple):
    """Medians in microseconds. Frit's is NaN if the call failed."""

    frit: float
    numpy: float

    @property
    def speedup(self) -> float:
        return self.numpy / self.frit


def in_c_order(result: object) -> object:
    if isinstance(result, np.ndarray):
        return np.ascontiguousarray(result)
    return [in_c_order(item) for item in result] if isinstance(result, tuple | list) else result


class Race:
    """Inputs that both sides have, and the means to time calls on them."""

    def __init__(self, preamble: str) -> None:
        warnings.simplefilter("ignore")
        self.preamble = preamble + "\n"
        self.last_setup = ""
        self.scope: dict[str, Any] = {}
        exec(IMPORTS, self.scope)
        exec(preamble, self.scope)

    def add_input(self, name: str, expression: str, folder: Path) -> None:
        """NumPy makes the array, and frit loads it from the folder."""
        self.scope[name] = eval(expression, self.scope)
        np.save(folder / name, self.scope[name])
        self.preamble += f"{name} = load({json.dumps(str(folder / name) + '.npy')})\n"

    def time_numpy(self, call: Call, seconds: float) -> float:
        if call.setup != self.last_setup:
            exec(call.setup, self.scope)
            self.last_setup = call.setup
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
        """One process times all the calls up to a failure."""
        times: list[float] = []
        while len(times) < len(calls):
            program = self.preamble
            for setup, alike in groupby(calls[len(times) :], lambda call: call.setup):
                program += setup + "\n"
                for call in alike:
                    program += f"timeit(lambda: {call.frit}, seconds={seconds})\n"
            run = subprocess.run([FRIT, "--json"], input=program, capture_output=True, text=True)
            times += [json.loads(line)["median_us"] for line in run.stdout.splitlines()]
            if len(times) < len(calls):
                cause = run.stderr.partition("\n")[0] or f"exit status {run.returncode}"
                print(f"{calls[len(times)].frit} failed: {cause}", file=sys.stderr)
                times.append(math.nan)
        return times

    def run(self, calls: list[Call], seconds: float) -> dict[Call, Times]:
        ours = self.time_frit(calls, seconds)
        return {
            call: Times(frit_time, self.time_numpy(call, seconds))
            for call, frit_time in zip(calls, ours, strict=True)
        }

    def run_and_confirm(self, calls: list[Call], seconds: float) -> dict[Call, Times]:
        times = self.run(calls, seconds)
        slower = [call for call in calls if times[call].speedup < 1]
        return times | self.run(slower, SECOND_LOOK * seconds)
