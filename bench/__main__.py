"""Runs every benchmark, or those named: python -m bench [--quick] [NAME]..."""

import importlib
import os
import platform
import sys

_NAMES = (
    "stdio",
    "store",
    "tables",
    "history",
    "sheet",
    "long_sheets",
    "failover",
    "trades",
    "files",
    "trade_files",
    "tenfold",
    "balances",
    "frames",
    "http",
    "fairness",
)

names = [word for word in sys.argv[1:] if word != "--quick"]
if unknown := set(names) - set(_NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Name any of {', '.join(_NAMES)}.")
print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores")
for name in names or _NAMES:
    for label, figure in importlib.import_module(f"bench.{name}").measure():
        print(f"{figure:>9g}  {label}", flush=True)
