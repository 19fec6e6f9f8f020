"""NumPy, one function at a time."""

import numpy as np
from racing.problem import Problem
from racing.workload import numpy_names

from peers import Entry
from peers.windows import with_shifted_windows


def version() -> str:
    return np.__version__


def enter(problem: Problem) -> Entry:
    function = problem.workload.function(with_shifted_windows(numpy_names()))
    arguments = problem.arguments()
    return Entry(lambda: function(*arguments), 0)
