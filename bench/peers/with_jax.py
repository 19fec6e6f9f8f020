"""jax.jit, which compiles with XLA."""

from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.special
from racing.problem import Problem

from peers import Entry
from peers.windows import with_shifted_windows

jax.config.update("jax_cpu_enable_async_dispatch", False)


class Maximum:
    def __call__(self, a: Any, b: Any) -> Any:
        return jnp.maximum(a, b)

    def accumulate(self, x: Any, axis: int) -> Any:
        return jax.lax.cummax(x, axis)


NAMES = vars(jnp) | {
    "erf": jax.scipy.special.erf,
    "maximum": Maximum(),
    "ascontiguousarray": lambda x: x,
}


def version() -> str:
    return str(jax.__version__)


def enter(problem: Problem) -> Entry:
    function = jax.jit(problem.workload.function(with_shifted_windows(NAMES)))
    arguments = jax.block_until_ready([jnp.asarray(each) for each in problem.arguments()])
    return Entry(lambda: jax.block_until_ready(function(*arguments)), None)
