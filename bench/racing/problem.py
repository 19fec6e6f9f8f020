"""One workload at one size: its inputs, and NumPy's answers, in files that all entrants read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from racing.workload import Array, Workload, numpy_names

ROUNDING_FUNCTIONS = r"(sum|mean|var|std|exp|log|log1p|sin|cos|tanh|erf)\(|\*\*"
TOLERANCES = {2: 2e-3, 4: 1e-4, 8: 1e-9}  # by a float's size
MOST_CHECKED_WHOLE = 4_000_000  # of a larger output of a peer, a sample is checked


def aligned_like(model: Array) -> Array:
    """Zeros that start on a cache line."""
    raw = np.zeros(model.nbytes + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][: model.nbytes].view(model.dtype).reshape(model.shape)


@dataclass(frozen=True)
class Problem:
    workload: Workload
    size: str
    folder: Path

    def write(self) -> None:
        arguments = self.workload.arguments(self.size)
        answers = self.workload.function(numpy_names())(*arguments)
        names = [*self.workload.inputs, *self.workload.outputs]
        for name, array in zip(names, [*arguments, *answers], strict=True):
            np.save(self.folder / name, np.asarray(array, order="C"))

    def mapped(self, name: str) -> Array:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))

    def arguments(self) -> list[Array]:
        """Copies for one entrant."""
        arguments = [aligned_like(self.mapped(name)) for name in self.workload.inputs]
        for name, argument in zip(self.workload.inputs, arguments, strict=True):
            argument[...] = self.mapped(name)
        return arguments

    def empty_outputs(self) -> list[Array]:
        return [aligned_like(self.mapped(name)) for name in self.workload.outputs]

    def extra_bytes(self) -> int:
        """Those that the work needs beyond one trip over its inputs and outputs."""
        trips = self.workload.trips
        return sum(self.mapped(name).nbytes * (count - 1) for name, count in trips.items())

    def check(self, outputs: Sequence[Any], is_peer: bool) -> None:
        """frit gives NumPy's dtype, and its bits unless the program has sums or math functions.

        A peer may give another dtype, round ten times worse, and miss one integer in a thousand.
        """
        may_round = is_peer or re.search(ROUNDING_FUNCTIONS, self.workload.source())
        for name, output in zip(self.workload.outputs, outputs, strict=True):
            got, want = np.asarray(output), self.mapped(name)
            if got.shape != want.shape or (got.dtype != want.dtype and not is_peer):
                raise ValueError(f"{name} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}")
            # A prime step meets every column.
            step = 13 if is_peer and want.size > MOST_CHECKED_WHOLE else 1
            got, want = got.ravel()[::step].astype(want.dtype, copy=False), want.ravel()[::step]
            if want.dtype.kind == "f" and may_round:
                tolerance = TOLERANCES[want.itemsize] * (10 if is_peer else 1)
                floor = tolerance * float(np.abs(want).max()) / 10
                is_wrong = ~np.isclose(got, want, tolerance, floor)
            else:
                is_wrong = got != want
            if is_wrong.mean() > (1e-3 if is_peer and want.dtype.kind != "f" else 0):
                at = is_wrong.argmax()
                raise ValueError(f"element {at * step} of {name} is {got[at]}, not {want[at]}")
