import pytest
from transport.http.running import ALICE, BOB, SAMPLE, Running


@pytest.fixture(scope="session")
def guarded():
    """Cambist with two tokens, for the tests that leave it running. It calls as Alice."""
    settings = {
        "CAMBIST_TOKENS": f"{ALICE}, {BOB}",
        "CAMBIST_PUBLIC_URL": "https://rates.example.com/mcp",
        "CAMBIST_ALLOWED_HOSTS": "cambist.internal",
        "CAMBIST_ALLOWED_ORIGINS": "https://app.example.com",
        "CAMBIST_MAX_BODY": "100000",
    }
    with Running(token=ALICE, **settings) as service:
        yield service


@pytest.fixture(scope="session")
def sample():
    with Running(*SAMPLE, token=ALICE, CAMBIST_TOKENS=f"{ALICE},{BOB}") as service:
        yield service
