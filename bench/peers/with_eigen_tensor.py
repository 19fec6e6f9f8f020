"""Eigen's Tensor module on a thread pool. The programs are in eigen_tensor.hpp."""

from racing.problem import Problem

from peers import Entry, with_eigen
from peers.native import enter_header


def version() -> str:
    return with_eigen.version()


def enter(problem: Problem) -> Entry:
    return enter_header(problem, "eigen_tensor.hpp")
