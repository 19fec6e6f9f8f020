"""One call of numexpr for each statement that it can take, and NumPy for the others."""

import contextlib
from dataclasses import replace

import numexpr
import numpy as np
from racing.problem import Problem
from racing.workload import numpy_names

from peers import Entry, Unsuited


def version() -> str:
    return str(numexpr.__version__)


def enter(problem: Problem) -> Entry:
    workload = problem.workload
    if "sliding_window_view" in workload.source():
        raise Unsuited
    arguments = problem.arguments()
    scope = numpy_names() | dict(zip(workload.inputs, arguments, strict=True))
    statements = []
    for statement in workload.body:
        name, text = statement.split(" = ", 1)
        value = eval(text, scope)
        with contextlib.suppress(Exception):  # it refuses in many ways
            numexpr.evaluate(text, local_dict=scope, out=np.empty_like(value), casting="same_kind")
            out = f"empty({value.shape}, '{value.dtype}')"
            text = f"evaluate({text!r}, out={out}, casting='same_kind')"
        scope[name] = value
        statements.append(f"{name} = {text}")
    if statements == workload.body:
        raise Unsuited
    names = numpy_names() | {"evaluate": numexpr.evaluate}
    function = replace(workload, body=statements).function(names)
    return Entry(lambda: function(*arguments), 0)
