"""Looks for cliffs: varies one property of a call's input at a time, beside NumPy.

Each line is a curve of frit's time per byte of the input `a`. A point is marked `^` if it stands
far above a neighbour, and `!` if NumPy is faster. The exit status is 1 if any point has a `!`.
"""

import argparse
import math
import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from beside_numpy import Call, Race, Times

SECONDS = 0.002
JUMP = 2.5  # the ratio between neighbours that counts as one
LEAST_JUMPING_MICROSECONDS = 10  # below this, the fixed cost of a call shapes the curve

ELEMENTS = 1 << 18  # wherever the size is not what varies
EXTENTS = [*range(1, 71), *(2**power + step for power in (7, 8, 10, 12) for step in (-1, 0, 1))]
SIZES = [10**power for power in range(1, 9)]
DTYPES = ["bool", "int8", "uint8", "int16", "int32", "int64", "float16", "float32", "float64"]
DTYPES += ["complex64", "complex128"]
LAYOUTS = {
    "C": "{}[:512, :512].copy()",
    "Fortran": "{}[:512, :512].copy().T",
    "window": "{}[:512, :512]",
    "unaligned": "{}.ravel()[1 : 1 + 512 * 512].reshape(512, 512)",
    "reversed": "{}[:512, :512].copy()[::-1, ::-1]",
    "mirrored": "{}[:512, :512].copy()[:, ::-1]",
    "step2": "{}[:512, :1024:2]",
    "step3": "{}[:512, ::3]",
    "step-2": "{}[:512, 1024:0:-2]",
}

# Numbers from 0 to 100 in no simple order. Large arrays repeat a block, which is quicker to make.
PREAMBLE = """
block = random.default_rng(0).integers(0, 101, 1 << 20)
def numbers(shape, dtype):
    count = int(prod(array(shape)))
    return tile(block[:count].astype(dtype), -(-count // block.size))[:count].reshape(shape).copy()
"""


@dataclass(frozen=True)
class Point:
    label: str
    setup: str  # makes `a` and `b`, which are alike
    input_bytes: int


@dataclass(frozen=True)
class Curve:
    title: str
    text: str
    points: list[Point]
    is_ordered: bool  # whether neighbouring points should be alike

    def call_at(self, point: Point) -> Call:
        # A result in Fortran order is left so, or the time would be that of transposing it.
        text = f"({self.text}).T" if point.label == "Fortran" else self.text
        return Call(text, text, point.setup)


def point(
    label: object, shape: tuple[int, ...], dtype: str, view: str = "{}", count: int = 0
) -> Point:
    array = view.format(f"numbers({shape}, np.{dtype})")
    size = (count or math.prod(shape)) * np.dtype(dtype).itemsize
    return Point(str(label), f"a = {array}; b = {array}", size)


def all_curves() -> Iterator[Curve]:
    def curves(title: str, texts: str, points: list[Point], ordered: bool = False) -> list[Curve]:
        return [Curve(f"{title}: {text}", text, points, ordered) for text in texts.split("; ")]

    reductions = "a.sum(axis=0); a.sum(axis=1); a.max(axis=0); a.max(axis=1)"
    for dtype, texts in {
        "float32": "a + b[0]; a * b[:, :1]; a.sum(axis=0); a.sum(axis=1); a.argmax(axis=1)",
        "float64": "a - a.mean(axis=1, keepdims=True); cumsum(a, axis=1)",
        "uint8": "a + b[0]; a.max(axis=1)",
        "int32": "sort(a); partition(a, 0)",
    }.items():
        points = [point(extent, (ELEMENTS // extent, extent), dtype) for extent in EXTENTS]
        yield from curves(f"extent {dtype}", texts, points, ordered=True)

    shapes = [
        (64, 64, 64),
        (3, 300, 300),
        (300, 3, 300),
        (300, 300, 3),
        (16384, 4, 4),
        (4, 4, 16384),
    ]
    points = [point("x".join(map(str, shape)), shape, "float32") for shape in shapes]
    for name in ("sum", "max", "var", "argmax", "cumsum"):
        pairs = [] if name in ("argmax", "cumsum") else [(0, 1), (0, 2), (1, 2)]
        texts = "; ".join(f"{name}(a, axis={axis})" for axis in [0, 1, 2, *pairs])
        yield from curves("axis", texts, points)

    points = [point(dtype, (512, 512), dtype) for dtype in DTYPES]
    real = [each for each in points if "complex" not in each.label]
    maps = "a + b; a * b; a / b; a == b; abs(a); sqrt(a); where(a == b, a, b)"
    yield from curves("dtype", f"{maps}; a.sum(); a.sum(axis=0); a.sum(axis=1); cumsum(a)", points)
    yield from curves(
        "dtype",
        "maximum(a, b); a // 7; a.astype(float32); a.astype(int32); a.max(); a.max(axis=0); "
        "a.max(axis=1); a.argmax(); a.argmax(axis=1); a.var(); count_nonzero(a); sort(a)",
        real,
    )

    for dtype in ("uint8", "float32", "float64"):
        points = [
            point(name, (512, 1536), dtype, view, 512 * 512) for name, view in LAYOUTS.items()
        ]
        texts = f"a + b; a < b; a.sum(); a.max(); {reductions}; cumsum(a, axis=1)"
        yield from curves(f"layout {dtype}", texts, points)

    points = [point(f"{size:.0e}", (size,), "float32") for size in SIZES]
    yield from curves("size", "a + b; a * b + a; exp(a); a.sum(); a.max(); a @ b", points, True)


def report(curve: Curve, times: list[Times]) -> int:
    """Prints the curve, and returns the number of its losses."""
    per_byte = [
        time.frit * 1e6 / each.input_bytes for time, each in zip(times, curve.points, strict=True)
    ]
    words = []
    for place, (time, each) in enumerate(zip(times, curve.points, strict=True)):
        jumps = (
            curve.is_ordered
            and time.frit > LEAST_JUMPING_MICROSECONDS
            and per_byte[place] > JUMP * min(per_byte[max(place - 1, 0) : place + 2])
        )
        loss = "" if time.speedup >= 1 else f"!{time.speedup:.2f}x"
        words.append(f"{each.label}={per_byte[place]:.0f}{'^' if jumps else ''}{loss}")
    print(curve.title)
    print(textwrap.indent(textwrap.fill(" ".join(words), 96, break_on_hyphens=False), "    "))
    return sum("!" in word for word in words)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="", help="time the curves whose titles match this pattern"
    )
    parser.add_argument("--at", default=".*", help="time the points whose whole labels match this")
    options = parser.parse_args()
    curves = [
        Curve(curve.title, curve.text, points, curve.is_ordered)
        for curve in all_curves()
        if re.search(options.only, curve.title)
        and (points := [each for each in curve.points if re.fullmatch(options.at, each.label)])
    ]
    if not curves:
        parser.error("no point matches")

    # Calls on the same input stand together, so that it is made once.
    calls = [curve.call_at(each) for curve in curves for each in curve.points]
    calls.sort(key=lambda call: call.setup)
    print(f"timing {len(calls)} points", file=sys.stderr)
    times = Race(PREAMBLE).run_and_confirm(calls, SECONDS)

    print("picoseconds per byte; after a ! stands NumPy's time over frit's")
    losses = sum(
        report(curve, [times[curve.call_at(each)] for each in curve.points]) for curve in curves
    )
    print(f"{losses} of {len(calls)} points failed or were slower")
    return 1 if losses else 0


if __name__ == "__main__":
    sys.exit(main())
