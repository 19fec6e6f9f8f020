"""frit's peers. Each is a module `with_NAME` that has `enter(problem) -> Entry` and `version()`."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from racing.build import CACHE

FROM_TEXT = {
    "numpy": "NumPy",
    "numexpr": "numexpr",
    "numba": "Numba",
    "jax": "JAX",
    "torch": "PyTorch",
    "eigen": "Eigen",
}
BY_HAND = {
    "eigen_tensor": "Eigen Tensor",
    "xtensor": "xtensor",
    "halide": "Halide",
    "openmp": "OpenMP",
}
TITLES = FROM_TEXT | BY_HAND

THREADS = len(os.sched_getaffinity(0))

# Peers run at their best, and not at their defaults: freed memory is kept and sits on huge pages,
# so none pays page faults for its outputs, and XLA may use the widest vectors.
BEST_SETTINGS = {
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=8589934592"
    ":glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1",
    "XLA_FLAGS": "--xla_cpu_prefer_vector_width=512",
    "JAX_ENABLE_X64": "1",
    "JAX_PLATFORMS": "cpu",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "PYTHONWARNINGS": "ignore",
    "OMP_NUM_THREADS": str(THREADS),
    "HL_NUM_THREADS": str(THREADS),
    "TORCHINDUCTOR_CACHE_DIR": str(CACHE / "inductor"),
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
}


class Entry(NamedTuple):
    call: Callable[[], Sequence[Any]]  # returns the finished outputs
    compile_seconds: float | None  # None if it compiles in its first call


class Unsuited(Exception):
    """The peer cannot express the workload, or nobody would pick it for that."""
