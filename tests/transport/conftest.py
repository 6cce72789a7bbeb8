import pytest
from transport.peer import Peer


@pytest.fixture(scope="session")
def running():
    with Peer() as peer:
        peer.shake_hands()
        yield peer


@pytest.fixture
def shared(running):
    """One server for the tests that leave it running. Each must leave nothing unread."""
    yield running
    assert running.call("echo", text="still here") == "still here"


@pytest.fixture
def fresh():
    with Peer() as peer:
        yield peer
