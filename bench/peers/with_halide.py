"""Halide, with the faster schedule of two autoschedulers. The programs are in halide_pipelines.py.

Pipelines are compiled ahead of time, for the exact shapes.
"""

import ctypes
import importlib.metadata
import timeit
from pathlib import Path
from typing import Any

import halide as hl
from racing.build import cached, output_of
from racing.problem import Problem
from racing.workload import Array

from peers import THREADS, Entry, Unsuited, halide_pipelines

AUTOSCHEDULERS = ("Adams2019", "Mullapudi2016")
for autoscheduler in AUTOSCHEDULERS:
    plugins = Path(hl.install_dir()).glob(f"lib*/libautoschedule_{autoscheduler.lower()}.so")
    hl.load_plugin(str(next(plugins)))


class Buffer(ctypes.Structure):
    """halide_buffer_t, from HalideRuntime.h."""

    _fields_ = (
        ("device", ctypes.c_uint64),
        ("device_interface", ctypes.c_void_p),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("type_code", ctypes.c_uint8),
        ("type_bits", ctypes.c_uint8),
        ("type_lanes", ctypes.c_uint16),
        ("dimensions", ctypes.c_int32),
        ("dim", ctypes.POINTER(ctypes.c_int32)),  # the start, extent, stride and flags of each
        ("padding", ctypes.c_void_p),
    )


def version() -> str:
    return importlib.metadata.version("halide")


def axes_of(array: Array) -> list[tuple[int, int]]:
    """Extents and strides, from the innermost."""
    strides = [stride // array.itemsize for stride in array.strides]
    return list(zip(array.shape, strides, strict=True))[::-1]


def buffer_of(array: Array) -> Buffer:
    numbers = [number for axis in axes_of(array) for number in (0, *axis, 0)]
    return Buffer(
        host=array.ctypes.data,
        type_code="iuf".index(array.dtype.kind),
        type_bits=8 * array.itemsize,
        type_lanes=1,
        dimensions=array.ndim,
        dim=(ctypes.c_int32 * len(numbers))(*numbers),
    )


def fix_shape(image: Any, array: Array) -> None:
    image.set_host_alignment(64)
    for axis, (extent, stride) in enumerate(axes_of(array)):
        image.dim(axis).set_bounds(0, extent).set_stride(stride).set_estimate(0, extent)


def scheduled(problem: Problem, inputs: list[Array], outputs: list[Array], scheduler: str) -> Entry:
    def compile_into(folder: Path) -> None:
        types = {"i": hl.Int, "u": hl.UInt, "f": hl.Float}
        images = [hl.ImageParam(types[a.dtype.kind](8 * a.itemsize), a.ndim) for a in inputs]
        functions = getattr(halide_pipelines, problem.workload.name)(*images)
        for image, array in zip(images, inputs, strict=True):
            fix_shape(image, array)
        for function, array in zip(functions, outputs, strict=True):
            function.set_estimates([(0, extent) for extent, _ in axes_of(array)])
            fix_shape(function.output_buffer(), array)
        pipeline, target = hl.Pipeline(functions), hl.get_host_target()
        settings = hl.AutoschedulerParams(scheduler, {"parallelism": str(THREADS)})
        pipeline.apply_autoscheduler(target, settings)
        pipeline.compile_to_object(str(folder / "peer.o"), images, "run", target)
        output_of(["g++", "-shared", "peer.o", "-o", "peer.so"], cwd=folder)

    sources = [Path(path).read_text() for path in (__file__, halide_pipelines.__file__)]
    shapes = [array.shape for array in inputs]
    key = f"{version()} {scheduler} {THREADS} {problem.workload.name} {shapes} {sources}"
    folder, seconds = cached(key, compile_into)
    run = ctypes.CDLL(str(folder / "peer.so")).run
    buffers = [ctypes.pointer(buffer_of(array)) for array in inputs + outputs]

    def call(_kept_alive: object = inputs) -> list[Array]:
        if (status := run(*buffers)) != 0:
            raise RuntimeError(f"the pipeline gave {status}")
        return outputs

    return Entry(call, seconds)


def enter(problem: Problem) -> Entry:
    if not hasattr(halide_pipelines, problem.workload.name):
        raise Unsuited
    inputs, outputs = problem.arguments(), problem.empty_outputs()
    entries = [scheduled(problem, inputs, outputs, scheduler) for scheduler in AUTOSCHEDULERS]
    fastest = min(entries, key=lambda entry: min(timeit.repeat(entry.call, number=1, repeat=5)))
    for output in outputs:  # so that the answer that is checked is not the other schedule's
        output.fill(0)
    return fastest
