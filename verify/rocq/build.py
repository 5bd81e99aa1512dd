"""Have Rocq build a project, and see what its theorems assume."""

import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from verify.errors import InputError

# The modules of the standard library whose axioms the real numbers and Interval's floats bring.
STANDARD = re.compile(
    r"(ClassicalDedekindReals|Classical_Prop|ClassicalEpsilon|FunctionalExtensionality|PrimInt63|Uint63|Sint63"
    r"|PrimFloat|FloatAxioms)\.[\w']+"
)
_HEADINGS = ("Axioms:", "Closed under the global context")
_INSTALL = "on Debian, install coq, libcoq-coquelicot, libcoq-interval and make"


def _run(folder: str | Path, *command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)


def require_rocq() -> None:
    if missing := [tool for tool in ("coq_makefile", "coqc", "make") if not shutil.which(tool)]:
        raise InputError(f"the check needs {missing[0]}: {_INSTALL}")
    with TemporaryDirectory() as folder:
        Path(folder, "Probe.v").write_text("Require Coquelicot.Coquelicot Interval.Tactic.\n", "utf-8")
        if _run(folder, "coqc", "Probe.v").returncode:
            raise InputError(f"the check needs Rocq's libraries Coquelicot and Interval: {_INSTALL}")


def fault_in(files: dict[str, str], jobs: int) -> str:
    """Empty if Rocq accepts every file, on standard axioms alone. It builds in a new folder, so nothing is stale."""
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_text(content, "utf-8")
        for command in (
            ("coq_makefile", "-f", "_CoqProject", "-o", "Check.mk"),
            ("make", f"-j{jobs}", "-f", "Check.mk"),
        ):
            if (done := _run(folder, *command)).returncode:
                return "Rocq refuses the proofs: " + " ".join(done.stderr.split())[:600]
        foreign = foreign_axioms(Path(folder, "Assumptions.out").read_text("utf-8"))
    return f"the proofs assume {', '.join(foreign)}" * bool(foreign)


def foreign_axioms(listing: str) -> list[str]:
    """In what Print Assumptions wrote."""
    lines = (line for line in listing.splitlines() if line[:1].strip() and line not in _HEADINGS)
    return [name for line in lines if not STANDARD.fullmatch(name := line.split()[0])]
