"""What a race measures, as it is saved in JSON."""

from typing import TypedDict


class Result(TypedDict, total=False):
    """Either `error` or the times. Only frit has the rest."""

    error: str
    median_us: float
    compile_ms: float
    one_thread_us: float
    kernels: int
    temporary_bytes: int
    memory_us: float  # that the machine needs just for the trips through memory


class Row(TypedDict):
    name: str
    size: str
    is_compute_bound: bool
    trips: dict[str, int]
    frit: Result
    peers: dict[str, Result]  # those that suit the workload


class Results(TypedDict):
    cpu: str
    threads: int
    seconds: float
    versions: dict[str, str]  # by peer
    rows: list[Row]
    start_up_ms: dict[str, float]
    overhead: str  # a Markdown table
