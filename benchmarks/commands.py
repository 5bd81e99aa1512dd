"""Wall time of the installed command against its time limits."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from run import Row


def wall(folder: str, *arguments: str) -> float:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "verify", *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for line, limit in (
            ("--help", 0.5),
            ("audit", 45),
            ("audit --effort quick --out quick", 15),
            ("explain B.7", 5),
            ("explain 4.1", 5),
            ("replay reports/witnesses/5.1--ville.json", 5),
            ("claim R_uniform<=log(n+1)", 20),
            ("sharpest C R_robbins<=ln(n+1)+C", 30),
            ("export --out rocq", None),
            ("constants", 25),
            ("constants --together", None),
        ):
            seconds = wall(folder, *line.split())
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
            note = f"largest process {peak / 1024:.0f} MB" if line == "audit" else ""
            yield f"verify {line}", "its time limit" if limit else "", seconds, limit or 0, 1 if limit else None, note
