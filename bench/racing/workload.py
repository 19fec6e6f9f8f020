"""Named NumPy programs with seeded inputs at two sizes, as workloads.txt gives them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import scipy.special

Array = npt.NDArray[Any]
Names = dict[str, Any]


def numpy_names() -> Names:
    return {name: getattr(np, name) for name in np.__all__} | {
        "erf": scipy.special.erf,
        "sliding_window_view": np.lib.stride_tricks.sliding_window_view,
    }


class Input(NamedTuple):
    dtype: str
    shape: str
    distribution: str

    def draw(self, generator: np.random.Generator, n: int) -> Array:
        kind, *bounds = re.split(r"[(,]", self.distribution.rstrip(")"))
        number = int if kind == "integers" else float
        values = getattr(generator, kind)(*map(number, bounds), size=eval(self.shape, {"N": n}))
        return np.asarray(values, self.dtype)


@dataclass
class Workload:
    name: str
    inputs: dict[str, Input] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    trips: dict[str, int] = field(default_factory=dict)
    is_compute_bound: bool = False
    body: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)

    def source(self) -> str:
        lines = [*self.body, f"return {', '.join(self.outputs)},"]
        return f"def f({', '.join(self.inputs)}):\n" + "".join(f"    {line}\n" for line in lines)

    def function(self, names: Names) -> Callable[..., Sequence[Any]]:
        """The program, with its functions taken from `names`."""
        scope: Names = dict(names, __name__="workload")
        exec(self.source(), scope)
        function: Callable[..., Sequence[Any]] = scope["f"]
        return function

    def arguments(self, size: str) -> list[Array]:
        generator = np.random.default_rng(self.sizes[size])
        return [each.draw(generator, self.sizes[size]) for each in self.inputs.values()]


def read_workloads(path: Path) -> list[Workload]:
    workloads: list[Workload] = []

    def numbers(words: list[str]) -> dict[str, int]:
        return {name: int(number) for name, number in (word.split("=") for word in words)}

    for line in path.read_text().splitlines():
        match line.split():
            case [] | ["#", *_]:
                pass
            case [title] if title.startswith("["):
                workloads.append(Workload(title.strip("[]")))
            case ["in", name, dtype, shape, distribution]:
                workloads[-1].inputs[name] = Input(dtype, shape, distribution)
            case ["sizes", *words]:
                workloads[-1].sizes = numbers(words)
            case ["trips", *words]:
                workloads[-1].trips = numbers(words)
            case ["bound", "compute"]:
                workloads[-1].is_compute_bound = True
            case ["out", *names]:
                workloads[-1].outputs = names
            case _:
                workloads[-1].body.append(line)
    return workloads
