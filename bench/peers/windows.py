"""A reduction over windows, as an expert writes it for a peer: a fold over shifted slices."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from racing.workload import Names

Fold = Callable[[list[Any]], Any]


def shifted_slices(x: Any, shape: int | tuple[int, ...]) -> list[Any]:
    widths = (shape,) if isinstance(shape, int) else shape
    counts = [extent - width + 1 for extent, width in zip(x.shape, widths, strict=True)]
    return [
        x[tuple(slice(start, start + count) for start, count in zip(starts, counts, strict=True))]
        for starts in np.ndindex(widths)
    ]


def with_shifted_windows(names: Names) -> Names:
    def fold(combine: Callable[[Any, Any], Any]) -> Fold:
        return functools.partial(functools.reduce, combine)

    def mean(parts: list[Any]) -> Any:
        return fold(operator.add)(parts) / len(parts)

    def std(parts: list[Any]) -> Any:
        centre = mean(parts)
        return names["sqrt"](mean([(part - centre) ** 2 for part in parts]))

    def either(folded: Fold, plain: Callable[..., Any]) -> Callable[..., Any]:
        def reduce(x: Any, *more: Any, **named: Any) -> Any:
            return folded(x) if isinstance(x, list) else plain(x, *more, **named)

        return reduce

    folds: dict[str, Fold] = {
        "sum": fold(operator.add),
        "mean": mean,
        "std": std,
        "min": fold(names["minimum"]),
        "max": fold(names["maximum"]),
    }
    reductions = {name: either(folded, names[name]) for name, folded in folds.items()}
    return names | reductions | {"sliding_window_view": shifted_slices}
