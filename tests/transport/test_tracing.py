"""OpenTelemetry spans reach a provider, whenever it is set."""

import pytest
from transport.peer import Peer

SERVER = """
from opentelemetry import trace
from cambist.server import ToolServer

spans = []

class Recorder(trace.NoOpTracer):
    def start_as_current_span(self, name, *args, **options):
        spans.append(name)
        return super().start_as_current_span(name, *args, **options)

class Provider(trace.TracerProvider):
    def get_tracer(self, *args, **options):
        return Recorder()

server = ToolServer("traced")

@server.tool()
def record() -> str:
    trace.set_tracer_provider(Provider())
    return "recording"

@server.tool()
def recorded() -> str:
    return ", ".join(spans)

server.run()
"""


@pytest.mark.heavy
def test_calls_are_traced_once_a_provider_is_set(tmp_path):
    script = tmp_path / "traced.py"
    script.write_text(SERVER)
    with Peer(script) as peer:
        peer.shake_hands()
        assert peer.call("record") == "recording"
        assert peer.call("recorded") == "tools/call recorded"
