"""The build folder: its programs, and the peers' compiled code, which is kept between races."""

import hashlib
import os
import platform
import re
import resource
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

FRIT = Path(os.environ.get("FRIT", "build/frit")).absolute()
PROGRAMS = FRIT.parent / "bench"
CACHE = (FRIT.parent / "race" / "cache").resolve()


def cpu_name() -> str:
    described = Path("/proc/cpuinfo").read_text()
    found = [
        re.search(rf"^{key}\s*: (.*)", described, re.M) for key in ("model name", "cpu family")
    ]
    return ", family ".join(match[1] for match in found if match) or platform.machine()


def output_of(command: Sequence[str | Path], cwd: Path | None = None, text: str = "") -> str:
    run = subprocess.run(command, cwd=cwd, input=text, capture_output=True, text=True)
    if run.returncode != 0:
        raise subprocess.SubprocessError(
            f"{command[0]} gave {run.returncode}: {run.stderr.strip()}"
        )
    return run.stdout


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def cached(key: str, compile_into: Callable[[Path], object]) -> tuple[Path, float]:
    """The folder that `compile_into` filled for this key, and the processor time that took."""
    folder = CACHE / hashlib.sha256((cpu_name() + key).encode()).hexdigest()[:20]
    record = folder / "seconds"
    if not record.exists():
        folder.mkdir(parents=True, exist_ok=True)
        start = processor_seconds()
        compile_into(folder)
        record.write_text(str(processor_seconds() - start))
    return folder, float(record.read_text())
