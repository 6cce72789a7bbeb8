"""Runs a contender as a whole process, and reports its time and memory."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bench.ratios import median_ratio

# A child's peak includes its parent's size, so a small process stands between.
_WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
print(done.stderr if done.returncode else done.stdout, end="")
sys.exit(done.returncode)
"""


class Run(NamedTuple):
    """What one process took, and what it printed."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    printed: str


def watched(home: Path, *command: object, error: str = "") -> Run:
    """Run Python with these arguments, offline. It must succeed, or else fail with the `error` that is given."""
    environment = os.environ | {"CAMBIST_HOME": str(home), "CAMBIST_OFFLINE": "1"}
    # An installed package is compiled already, which a checkout may not be.
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home / "bytecode")}
    words = [sys.executable, "-c", _WATCH, sys.executable, *map(str, command)]
    done = subprocess.run(words, env=environment, text=True, stdout=subprocess.PIPE, check=False)
    figures, _, printed = done.stdout.partition("\n")
    if bool(done.returncode) != bool(error) or error not in printed:
        raise AssertionError(f"{command} ended with {done.returncode}: {printed[:500]}")
    return Run(*map(float, figures.split()), printed)


def in_turns(home: Path, turns: int, *commands: Sequence[object]) -> list[tuple[Run, ...]]:
    """Run the commands one after another so many times, and give each one's runs. The first should be short."""
    watched(home, *commands[0])  # These two compile the bytecode.
    watched(home, "-c", "import csv, currency_converter, xlsxwriter")
    return list(zip(*([watched(home, *command) for command in commands] for _ in range(turns)), strict=True))


def compared(label: str, ours: Sequence[Run], theirs: Sequence[Run]) -> list[tuple[str, float]]:
    """Give the ratio of the rounds' times, by the clock and in CPU time, which other load disturbs less."""
    return [
        (label, median_ratio([run.seconds for run in ours], [run.seconds for run in theirs])),
        ("  in CPU time", median_ratio([run.cpu_seconds for run in ours], [run.cpu_seconds for run in theirs])),
    ]
