"""Times frit, in its command, and each peer, in a process of its own."""

import ctypes
import gc
import importlib
import json
import multiprocessing
import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from peers import BEST_SETTINGS, THREADS, Entry, Unsuited

from racing.build import FRIT, output_of
from racing.problem import Problem
from racing.results import Result
from racing.workload import Input, Workload

LEAST_CALLS = 3
MOST_GROWING_SECONDS = 1.5
FEW_PAGE_FAULTS = 4
# Run by each peer before anything is timed, so that no compile time includes its start-up.
WARM_UP = Workload(
    "warm_up",
    inputs={"x": Input("float64", "N", "normal(0,1)")},
    sizes={"cache": 1000},
    body=["y = x * x + 1"],
    outputs=["y"],
)


def median_seconds(call: Callable[[], object], seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < LEAST_CALLS or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def grow_heap(call: Callable[[], object]) -> None:
    """Calls until it takes no fresh pages. Aligned blocks are reused only after several calls."""
    end = time.perf_counter() + MOST_GROWING_SECONDS
    while time.perf_counter() < end:
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        call()
        faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before
        if faults <= FEW_PAGE_FAULTS:
            return


def time_frit(problem: Problem, seconds: float) -> Result:
    workload = problem.workload
    call = f"f({', '.join(workload.inputs)})"
    program = f"""{workload.source()}
for number, result in enumerate({call}):
    save("result" + str(number) + ".npy", result)
lambda: [ascontiguousarray(result) for result in {call}]"""
    command = [str(FRIT), "bench", "-e", program, "--no-unfused", "--json", f"--seconds={seconds}"]
    command += [f"--threads={count}" for count in sorted({1, THREADS})]
    command += [f"--input={name}={name}.npy" for name in workload.inputs]
    try:
        measurements = json.loads(output_of(command, cwd=problem.folder))["measurements"]
        paths = [problem.folder / f"result{number}.npy" for number in range(len(workload.outputs))]
        problem.check([np.load(path, mmap_mode="r") for path in paths], is_peer=False)
    except (subprocess.SubprocessError, ValueError) as error:
        return {"error": str(error)}
    alone, together = measurements[0], measurements[-1]
    trips = 1 + problem.extra_bytes() / together["bytes"]
    return {
        "median_us": together["median_seconds"] * 1e6,
        "compile_ms": together["compile_seconds"] * 1e3,
        "one_thread_us": alone["median_seconds"] * 1e6,
        "kernels": together["kernels"],
        "temporary_bytes": together["temporary_bytes"],
        "memory_us": together["memory_seconds"] * trips * 1e6,
    }


def time_here(peer: str, problem: Problem, seconds: float) -> Result | None:
    """None if the workload does not suit the peer."""
    try:
        entry: Entry = importlib.import_module(f"peers.with_{peer}").enter(problem)
        start = time.perf_counter()
        outputs = entry.call()
        first = time.perf_counter() - start
        problem.check(outputs, is_peer=True)
    except Unsuited:
        return None
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"[:500]}
    del outputs
    grow_heap(entry.call)
    median = median_seconds(entry.call, seconds)
    compile_seconds = entry.compile_seconds
    if compile_seconds is None:
        compile_seconds = max(first - median, 0)
    return {"median_us": median * 1e6, "compile_ms": compile_seconds * 1e3}


def start_peer(peer: str) -> str:
    """Returns its version."""
    with TemporaryDirectory() as folder:
        problem = Problem(WARM_UP, "cache", Path(folder))
        problem.write()
        time_here(peer, problem, 0)
    return str(importlib.import_module(f"peers.with_{peer}").version())


def settle() -> None:
    """Gives memory back, and waits until this process's threads have stopped spinning."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.001:
            return


class Peer:
    def __init__(self, name: str) -> None:
        self.name = name
        self.start()

    def start(self) -> None:
        # Some settings are read as the process starts. frit runs without any of them.
        original = dict(os.environ)
        os.environ.update(BEST_SETTINGS)
        self.process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.version = self.process.submit(start_peer, self.name)
        os.environ.clear()
        os.environ.update(original)

    def time(self, problem: Problem, seconds: float) -> Result | None:
        try:
            result = self.process.submit(time_here, self.name, problem, seconds).result()
            self.process.submit(settle).result()
        except BrokenProcessPool:
            self.start()
            self.version.result()
            return {"error": "its process died"}
        return result
