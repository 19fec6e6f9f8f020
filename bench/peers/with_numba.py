"""Numba, fusing the program's array expressions into parallel loops."""

import functools
import math
import time
from typing import Any

import numba
from racing.problem import Problem
from racing.workload import numpy_names

from peers import Entry, Unsuited

NAMES = numpy_names() | {
    "erf": numba.vectorize(lambda x: math.erf(x)),
    "astype": numba.njit(lambda x, dtype: x.astype(dtype), inline="always"),
}


def version() -> str:
    return str(numba.__version__)


@functools.cache
def compiled(source: str, types: tuple[Any, ...]) -> tuple[Any, float] | None:
    """Both sizes of a workload have the same types, and so the same code."""
    scope = dict(NAMES, __name__="workload")
    exec(source, scope)
    start = time.perf_counter()
    try:
        function = numba.njit(types, parallel=True, error_model="numpy")(scope["f"])
    except Exception:  # it lacks much of NumPy, and refuses in many ways
        return None
    return function, time.perf_counter() - start


def enter(problem: Problem) -> Entry:
    arguments = problem.arguments()
    if any(argument.dtype == "float16" for argument in arguments):
        raise Unsuited
    outcome = compiled(problem.workload.source(), tuple(map(numba.typeof, arguments)))
    if outcome is None:
        raise Unsuited
    function, seconds = outcome
    try:
        function(*arguments)
    except AssertionError as error:  # its parallel loops do not broadcast
        raise Unsuited from error
    return Entry(lambda: function(*arguments), seconds)
