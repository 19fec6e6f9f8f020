"""torch.compile, which compiles with Inductor, on a graph traced from the program."""

from collections.abc import Callable
from typing import Any

import torch
from racing.build import cached
from racing.problem import Problem
from torch._inductor import cpu_vec_isa
from torch.fx.experimental.proxy_tensor import make_fx

from peers import Entry
from peers.windows import with_shifted_windows


def reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    def reduce(x: Any, axis: Any = None, keepdims: bool = False, **more: Any) -> Any:
        axes = tuple(range(x.ndim)) if axis is None else axis
        return function(x, dim=axes, keepdim=keepdims, **more)

    return reduce


def spread(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, ddof=0, **more: reduction(function)(x, correction=ddof, **more)


class Maximum:
    def __call__(self, a: Any, b: Any) -> Any:
        return torch.maximum(a, b) if torch.is_tensor(b) else torch.clamp_min(a, b)

    def accumulate(self, x: Any, axis: int) -> Any:
        return torch.cummax(x, axis).values


def pad(x: Any, width: int, mode: str) -> Any:
    assert mode == "edge"
    for axis, extent in enumerate(x.shape):
        x = x.index_select(axis, torch.arange(-width, extent + width).clamp(0, extent - 1))
    return x


NAMES = vars(torch) | {
    "sum": reduction(torch.sum),
    "mean": reduction(torch.mean),
    "max": reduction(torch.amax),
    "min": reduction(torch.amin),
    "var": spread(torch.var),
    "std": spread(torch.std),
    "maximum": Maximum(),
    "minimum": lambda a, b: torch.minimum(a, b) if torch.is_tensor(b) else torch.clamp_max(a, b),
    "pad": pad,
    "ascontiguousarray": torch.Tensor.contiguous,
    "rint": torch.round,
    "astype": lambda x, dtype: x.to(dtype),
    "transpose": torch.permute,
    "take": lambda x, at, axis=0: x[(slice(None),) * axis + (at.long(),)],
    "cumsum": lambda x, axis=0: torch.cumsum(x, axis),
}


def version() -> str:
    return str(torch.__version__).partition("+")[0]


def enter(problem: Problem) -> Entry:
    assert cpu_vec_isa.pick_vec_isa(), "Inductor is not vectorizing"
    arguments = [torch.from_numpy(argument) for argument in problem.arguments()]
    program = problem.workload.function(with_shifted_windows(NAMES))
    torch._dynamo.reset()
    graph = make_fx(program, tracing_mode="fake")(*arguments)
    function = torch.compile(graph, dynamic=False, fullgraph=True)
    # Inductor keeps the code in its own cache, so only the first race sees the compile time.
    key = f"torch {version()} {graph.code} {[(x.dtype, x.shape) for x in arguments]}"
    _, seconds = cached(key, lambda _: function(*arguments))
    return Entry(lambda: [output.contiguous() for output in function(*arguments)], seconds)
