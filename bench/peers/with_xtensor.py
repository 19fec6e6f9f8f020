"""xtensor with xsimd and OpenMP. The programs are in xtensor.hpp."""

from racing.problem import Problem

from peers import Entry
from peers.native import enter_header, macro_version


def version() -> str:
    return macro_version(
        "xtensor/xtensor_config.hpp",
        "XTENSOR_VERSION_MAJOR XTENSOR_VERSION_MINOR XTENSOR_VERSION_PATCH",
    )


def enter(problem: Problem) -> Entry:
    return enter_header(problem, "xtensor.hpp")
