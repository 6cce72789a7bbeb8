"""Every test starts offline, with an empty home and no keys. `web` puts it on line with the stand-in."""

import gc
import os
import subprocess
import sys
import sysconfig
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from postgres import Postgres
from standin import NOW, StandIn

from cambist import Cambist

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_KEYS = ("CMC_PRO_API_KEY", "COINGECKO_API_KEY", "EXCHANGERATE_HOST_ACCESS_KEY")
_TEST_SETTINGS = ("CAMBIST_RECORDINGS", "CAMBIST_EXPORTS")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that lacks something, as CI does")
    parser.addoption("--heavy", action="store_true", help="also run the tests marked heavy, as CI does")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--heavy"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("heavy")])
        items[:] = [item for item in items if not item.get_closest_marker("heavy")]


def pytest_collection_finish():
    # Otherwise each full collection walks through every library and test that was imported.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr}"
    return report


def pytest_terminal_summary(terminalreporter):
    """Say in one paragraph why tests were skipped. `-rs` lists them."""
    skipped = terminalreporter.stats.get("skipped", ())
    if reasons := Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped):
        terminalreporter.write_line(f"Skipped: {'; '.join(f'{why} ({count})' for why, count in reasons.items())}.")


@pytest.fixture(scope="session", autouse=True)
def _sealed(tmp_path_factory):
    """For the whole run, so that it also holds for servers that several tests share."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (name.startswith("CAMBIST_") and name not in _TEST_SETTINGS) or name in _KEYS:
                patch.delenv(name)
        # Otherwise each of hundreds of processes would compile the source, and each client load certificates.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.delenv("SSL_CERT_FILE", raising=False)
        patch.setenv("SSL_CERT_DIR", str(tmp_path_factory.mktemp("no_certificates")))
        patch.setenv("CAMBIST_OFFLINE", "1")
        patch.setenv("CAMBIST_TOOL_TIMEOUT", "3600")  # The largest inputs may take a minute on a busy machine.
        patch.setenv("CAMBIST_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("NO_PROXY", "127.0.0.1,localhost")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CAMBIST_HOME", str(tmp_path / "cambist"))
    return tmp_path / "cambist"


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def web(monkeypatch):
    """The stand-in, on the real clock. This process and those that it spawns reach every source there."""
    with StandIn() as stand_in:
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        # On a busy machine the first source could lose a race. A test of silence sets a short timeout.
        monkeypatch.setenv("CAMBIST_TIMEOUT", "40")
        yield stand_in


@pytest.fixture
async def start(web):
    """Makes a `Cambist` with more settings, on the stand-in's clock, which stands at NOW until a test moves it."""
    web.now = NOW
    started = []

    def make(**more):
        started.append(Cambist(more, clock=web.clock))
        return started[-1]

    yield make
    for each in started:
        await each.aclose()


@pytest.fixture
def cambist(start):
    return start()


@pytest.fixture
async def offline():
    """A `Cambist` with the installed history alone, at NOW."""
    async with Cambist({"CAMBIST_OFFLINE": "1"}, clock=lambda: NOW) as cambist:
        yield cambist


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def database_url(postgres):
    """An empty database, for CAMBIST_DATABASE_URL."""
    return postgres.new_database()


@pytest.fixture(scope="session")
def spawn():
    """The official client on a `cambist serve` that has the test's environment."""

    @asynccontextmanager
    async def session(settings=None, **options):
        env = dict(os.environ) | (settings or {})
        server = StdioServerParameters(command=sys.executable, args=["-m", "cambist", "serve"], env=env)
        with open(os.devnull, "w") as log:  # noqa: ASYNC230, PTH123
            async with stdio_client(server, log) as streams, ClientSession(*streams, **options) as client:
                await client.initialize()
                yield client

    return session


@pytest.fixture(scope="module")
async def session(spawn, tmp_path_factory):
    """One offline server for a whole module, whose store no other has filled."""
    async with spawn({"CAMBIST_HOME": str(tmp_path_factory.mktemp("home"))}) as client:
        yield client


@pytest.fixture
def command():
    def run(*words, stdin=None):
        return subprocess.run(["cambist", *words], input=stdin, capture_output=True, encoding="utf-8", timeout=120)

    return run


def _folder(variable, what):
    if not os.environ.get(variable):
        pytest.skip(f"needs {what} in the folder that {variable} names")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def recordings():
    return _folder("CAMBIST_RECORDINGS", "the publishers' recorded replies")


@pytest.fixture(scope="session")
def exports():
    return _folder("CAMBIST_EXPORTS", "real exports of banks and exchanges")
