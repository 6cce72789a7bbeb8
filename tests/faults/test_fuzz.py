"""Our own parsers neither crash, hang nor run away with memory. At full size, each gets ten CPU minutes."""

import json
from contextlib import ExitStack
from subprocess import PIPE

import pytest
from faults.size import SEED, sized
from faults.spawn import spawn

pytestmark = pytest.mark.heavy

QUICK_CASES = {"frames": 500, "dates": 600, "amounts": 1000, "assets": 150, "tables": 50, "replies": 20}


@pytest.fixture
def runs(tmp_path_factory):
    """All side by side."""
    with ExitStack() as running:
        started = {}
        for name, cases in QUICK_CASES.items():
            arguments = (name, SEED, sized(quick=cases, full=10**9), 600)
            env = {"CAMBIST_HOME": str(tmp_path_factory.mktemp(name))}
            started[name] = running.enter_context(spawn("fuzz", *arguments, env=env, stdout=PIPE, text=True))
            running.callback(started[name].kill)
        yield started


def test_fuzz_every_parser(runs):
    reports = {name: run.communicate()[0] for name, run in runs.items()}
    print("", *reports.values(), sep="\n")
    assert {name: run.returncode for name, run in runs.items()} == dict.fromkeys(runs, 0)
    assert {name: json.loads(report)["faults"] for name, report in reports.items()} == {name: {} for name in runs}
