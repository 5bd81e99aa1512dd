"""Every speed benchmark beside its peers, in one run, as a Markdown table: python benchmarks/run.py [NAME ...]"""

import os
import sys
from importlib import import_module

NAMES = ("log_wealth", "priors", "screen", "process", "intervals", "commands", "sizes")
Row = tuple[str, str, float, float, float | None, str]  # work, peer, our seconds, its seconds, target ratio, note


def _time(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{seconds * scale:.3g} {unit}"


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # one thread for us and for each peer
    print("| Work | Ours | Against | Theirs | Ratio | Target | Note |\n|---|---|---|---|---|---|---|")
    for name in sys.argv[1:] or NAMES:
        for work, peer, ours, theirs, target, note in import_module(name).rows():
            against = f"{peer} | {_time(theirs)} | {theirs / ours:.1f}x" if peer else " | | "
            goal = "" if target is None else f"{target:g}x" + (" **missed**" if theirs < target * ours else "")
            print(f"| {work} | {_time(ours)} | {against} | {goal} | {note} |", flush=True)


if __name__ == "__main__":
    main()
