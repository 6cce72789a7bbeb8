"""The protocol's own conformance suite, in every scenario that does not need the suite's made-up tools."""

import json
import subprocess
from pathlib import Path

import pytest
from transport.http.running import Running

pytestmark = pytest.mark.heavy

SUITE = Path(__file__).parent / "node_modules" / ".bin" / "conformance"
BOTH = [
    "tools-list",
    "resources-list",
    "prompts-list",
    "completion-complete",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
]
SCENARIOS = {
    "2025-11-25": [*BOTH, "server-initialize", "server-session-lifecycle", "ping"],
    "2026-07-28": [*BOTH, "caching", "http-header-validation", "sep-2164-resource-not-found", "server-stateless"],
}
# These two checks of server-stateless call the suite's tool `test_missing_capability`.
NEED_ITS_TOOL = {"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"}


@pytest.fixture(scope="module")
def service(node_program):
    with Running() as running:
        yield running


@pytest.mark.parametrize(("revision", "scenario"), [(key, each) for key in SCENARIOS for each in SCENARIOS[key]])
def test_the_scenario_passes(node_program, service, tmp_path, revision, scenario):
    words = ["server", "--url", service.url, "--scenario", scenario, "--spec-version", revision, "-o", tmp_path]
    subprocess.run([node_program, SUITE, *words], capture_output=True, timeout=120)
    (report,) = tmp_path.glob("*/checks.json")
    checks = [check for check in json.loads(report.read_bytes()) if check["id"] not in NEED_ITS_TOOL]
    assert [check for check in checks if check["status"] in ("FAILURE", "WARNING")] == []
    assert any(check["status"] == "SUCCESS" for check in checks)
