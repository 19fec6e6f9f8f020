"""Loops fused by hand, under OpenMP. The programs are in openmp.hpp."""

from racing.build import output_of
from racing.problem import Problem

from peers import Entry
from peers.native import enter_header


def version() -> str:
    return "with g++ " + output_of(["g++", "-dumpversion"]).strip()


def enter(problem: Problem) -> Entry:
    return enter_header(problem, "openmp.hpp")
