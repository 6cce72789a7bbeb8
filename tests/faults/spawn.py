"""Running a module of this folder as a process of its own."""

import math
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

TESTS = Path(__file__).parents[1]


def spawn(module, *arguments, env=(), **options):
    path = os.pathsep.join(filter(None, [str(TESTS), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-m", f"faults.{module}", *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | {"PYTHONPATH": path} | dict(env), **options)


def cap_memory(mebibytes):
    """Of this process. Unlike the address space, this limit leaves out what threads merely reserve."""
    resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * 2**20,) * 2)


def cap_time(seconds):
    """Of the processor, from now on. Unlike the clock's, it does not depend on what else the machine does."""
    limit = math.ceil(time.process_time()) + seconds
    resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
