"""Peers in C++: a source file is compiled to a library, whose `run` takes the arrays."""

import ctypes
import platform
import re
from pathlib import Path

from racing.build import cached, output_of
from racing.problem import Problem

from peers import THREADS, Entry, Unsuited

FLAGS = ["-std=c++20", "-O3", "-DNDEBUG", "-march=native", "-fopenmp", "-shared", "-fPIC"]
FLAGS += ["-fno-math-errno", "-fno-trapping-math", "-I/usr/include/eigen3", f"-DTHREADS={THREADS}"]
if platform.machine() == "x86_64":
    FLAGS += ["-mprefer-vector-width=512"]

C_TYPES = {"float32": "float", "float64": "double", "bool": "bool"}


def macro_version(header: str, macros: str) -> str:
    """The values of some macros that a header defines, with dots between them."""
    source = f"#include <{header}>\n{macros}"
    preprocessed = output_of(["g++", *FLAGS, "-E", "-P", "-xc++", "-"], text=source)
    return ".".join(preprocessed.strip().splitlines()[-1].split())


def c_type(dtype: str) -> str:
    return C_TYPES.get(dtype, f"std::{dtype}_t")


def enter_source(problem: Problem, source: str) -> Entry:
    """`source` defines `run(void** data, const long** shapes)`, for the inputs and then outputs."""

    def compile_into(folder: Path) -> None:
        output_of(["g++", *FLAGS, "-xc++", "-", "-o", folder / "peer.so", "-lm"], text=source)

    folder, seconds = cached(f"{FLAGS} {output_of(['g++', '--version'])} {source}", compile_into)
    run = ctypes.CDLL(str(folder / "peer.so")).run
    outputs = problem.empty_outputs()
    arrays = problem.arguments() + outputs
    extents = [array.ctypes.shape for array in arrays]
    pointers = ctypes.c_void_p * len(arrays)
    data = pointers(*(array.ctypes.data for array in arrays))
    shapes = pointers(*(ctypes.addressof(shape) if shape else None for shape in extents))

    def call(_kept_alive: object = (arrays, extents)) -> list[object]:
        run(data, shapes)
        return list(outputs)

    return Entry(call, seconds)


def enter_header(problem: Problem, name: str) -> Entry:
    """The header has a function template for each workload that suits it, and `wrap` for arrays."""
    header = Path(__file__).with_name(name).read_text().replace("#pragma once", "")
    workload = problem.workload
    if not re.search(rf"^void {workload.name}\(", header, re.M):
        raise Unsuited
    arrays = map(problem.mapped, [*workload.inputs, *workload.outputs])
    arguments = ", ".join(
        f"wrap<{array.ndim}>(static_cast<{c_type(array.dtype.name)}*>(data[{at}]), shapes[{at}])"
        for at, array in enumerate(arrays)
    )
    entry = f"void run(void** data, const long** shapes) {{ {workload.name}({arguments}); }}"
    return enter_source(problem, f'{header}\nextern "C" {entry}\n')
