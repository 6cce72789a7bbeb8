"""With a store that is at fault, Cambist answers what it can, says what is wrong, and destroys nothing."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from postgres import PASSWORD

from cambist import Cambist
from cambist.model.errors import InvalidArgument, SourceUnavailable
from cambist.model.tables import TableRate
from cambist.store import memory_fallback, sqlite
from cambist.store.database import StoreUnavailable

pytestmark = [pytest.mark.anyio, pytest.mark.heavy]

DAY = date(2024, 3, 5)
DAY_END = int(datetime(2024, 3, 6, tzinfo=UTC).timestamp())
OWN_RATE = [TableRate(DAY, "USD", "CNY", Decimal("7.1234"))]


def codes(answer):
    return [warning.code for warning in answer.warnings]


async def store_check(cambist):
    return next(check for check in (await cambist.doctor(quick=True)).checks if check.name == "store")


async def until(condition):
    async with asyncio.timeout(60):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def fill(start, open_store):
    """A stored price and a table, with every connection closed again."""
    async with start() as cambist:
        await cambist.price("BTC", on=DAY)
    store = open_store()
    await store.tables.put("firm", OWN_RATE, 31, 0, replace=False)
    await store.aclose()


async def assert_it_carries_on(web, cambist, words):
    assert (await cambist.convert("1250", "USD", "CNY", on=DAY)).result == Decimal("8998.99")
    for _ in range(2):
        fetched = await cambist.price("ETH", on=DAY)
        assert fetched.rate == web.world.price("coinbase", "ETH", DAY_END)
        assert "store_unavailable" in codes(fetched)
    assert sum("ETH" in request.path for request in web.asked("coinbase")) == 1
    check = await store_check(cambist)
    assert check.status == "failed"
    assert words in check.detail
    assert PASSWORD not in str(check)
    return check


async def assert_the_table_fails(cambist):
    with pytest.raises(SourceUnavailable, match="tables cannot be reached"):
        await cambist.rate("USD", "CNY", on=DAY, source="table:firm,ecb")


async def test_a_store_from_a_newer_version_is_left_alone(place, web, start, open_store):
    def contents():
        with place.connect() as db:
            return [db.execute(f"SELECT * FROM {name}").fetchall() for name in ("schema_version", "observations")]

    await fill(start, open_store)
    for tables, name in ((False, "schema_version"), (True, "tables_version")):
        with place.connect(tables) as db:
            db.execute(f"INSERT INTO {name} VALUES (999)")
    before, cambist = contents(), start()
    assert "Upgrade" in (await assert_it_carries_on(web, cambist, "format 999, from a newer Cambist")).fix
    await assert_the_table_fails(cambist)
    assert contents() == before


async def test_a_store_that_has_lost_a_part_still_lets_questions_be_answered(place, web, start, open_store):
    await fill(start, open_store)
    with place.connect() as db:
        db.execute("ALTER TABLE coverage RENAME TO misplaced")
    await assert_it_carries_on(web, start(), "coverage")
    with place.connect() as db:
        assert db.execute("SELECT COUNT(*) FROM misplaced").fetchone()[0] == 1


@pytest.mark.parametrize("spared", [0, 4096], ids=["header", "pages"])
async def test_a_damaged_file_is_not_touched(home, web, start, open_store, spared):
    await fill(start, open_store)
    damaged = {file: file.read_bytes()[:spared].ljust(file.stat().st_size, b"?") for file in home.glob("*.db")}
    assert len(damaged) == 2
    for file, content in damaged.items():
        file.write_bytes(content)
    async with start() as cambist:
        await assert_it_carries_on(web, cambist, "cambist.db cannot be used")
        await assert_the_table_fails(cambist)
    assert {file: file.read_bytes() for file in damaged} == damaged


async def test_a_damaged_file_that_is_moved_away_is_replaced_without_a_restart(home, start):
    home.mkdir()
    (home / "cambist.db").write_text("This is no database. " * 50)
    cambist = start()
    assert "store_unavailable" in codes(await cambist.price("BTC", on=DAY))
    (home / "cambist.db").rename(home / "damaged")

    async def is_back():
        return not codes(await cambist.price("BTC", on=DAY))

    await until(is_back)


def read_only(home):
    for path in (*home.iterdir(), home):
        path.chmod(0o500)
    # Root obeys permissions once it has given up the right to pass them by.
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


def full(_):
    return ["prlimit", "--fsize=0"]  # no file may grow, whoever asks


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("prlimit"), reason="needs util-linux")
@pytest.mark.parametrize("spoil", [read_only, full])
async def test_a_home_that_cannot_be_written_still_gives_what_it_holds(home, web, start, open_store, spoil):
    await fill(start, open_store)
    before = {file: file.read_bytes() for file in home.glob("*.db")}
    command = [*spoil(home), sys.executable, "-B", "-m", "cambist"]

    def run(*words):
        return json.loads(subprocess.run([*command, *words, "--json"], stdout=subprocess.PIPE, timeout=60).stdout)

    web.now = None
    stored, fetched = (run("price", coin, "--on", str(DAY)) for coin in ("BTC", "ETH"))
    for answer in (stored, fetched):
        assert Decimal(answer["rate"]) == web.world.price("coinbase", answer["base"], DAY_END)
    assert len(web.requests) == 2
    assert [warning["code"] for warning in fetched["warnings"]] == ["store_unavailable"]
    assert run("rate", "USD", "CNY", "--on", str(DAY), "--source", "table:firm")["rate"] == "7.1234"
    assert run("doctor", "--quick")["checks"][0]["status"] == "failed"
    assert {file: file.read_bytes() for file in before} == before
    home.chmod(0o700)


async def test_a_home_that_cannot_be_made_is_no_obstacle(tmp_path, web, start):
    (tmp_path / "file").touch()
    await assert_it_carries_on(web, start(CAMBIST_HOME=str(tmp_path / "file" / "home")), "cannot be used")


async def test_a_user_of_postgresql_who_may_only_read_still_has_the_tables(on_postgres, web, start, open_store):
    await fill(start, open_store)
    name = on_postgres.url.rpartition("/")[2]
    with on_postgres.connect() as db:
        db.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")
    cambist = start(CAMBIST_DATABASE_URL=on_postgres.server.url(name, user=name))
    await assert_it_carries_on(web, cambist, "permission denied")
    assert (await cambist.rate("USD", "CNY", on=DAY, source="table:firm")).rate == Decimal("7.1234")


async def test_a_postgresql_with_no_room_for_rates_loses_none_that_it_has(on_postgres, web, start, open_store):
    await fill(start, open_store)
    with on_postgres.connect() as db:
        db.execute("CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'")
        db.execute("CREATE TRIGGER no_room BEFORE INSERT ON observations EXECUTE FUNCTION no_room()")
    answer = await start().price("ETH", on=DAY)
    assert (answer.rate, codes(answer)) == (web.world.price("coinbase", "ETH", DAY_END), ["store_unavailable"])
    assert codes(await start(CAMBIST_OFFLINE="1").price("BTC", on=DAY)) == []


async def test_while_postgresql_is_away_only_a_table_fails_and_then_all_is_well(on_postgres, web, start, open_store):
    await fill(start, open_store)
    cambist = start()
    await cambist.rate("USD", "CNY", on=DAY, source="table:firm")
    with on_postgres.server.away():
        await assert_it_carries_on(web, cambist, "Connection refused")
        await assert_the_table_fails(cambist)
    assert (await cambist.rate("USD", "CNY", on=DAY, source="table:firm")).rate == Decimal("7.1234")

    async def is_back():
        return not codes(await cambist.price("ETH", on=DAY))

    await until(is_back)


async def test_a_restart_of_postgresql_between_two_questions_goes_unnoticed(on_postgres, start):
    cambist = start()
    await cambist.price("BTC", on=DAY)
    with on_postgres.server.away():
        pass
    assert codes(await cambist.price("ETH", on=DAY)) == []


@pytest.mark.parametrize("question", ["rate", "history"])
@pytest.mark.parametrize("returns", [False, True], ids=["leaves", "returns"])
async def test_a_store_that_goes_or_comes_at_any_step_never_hides_a_rate(web, start, tmp_path, question, returns):
    """Each round moves the change one use of the store later, until the question is over before it comes."""
    for step in range(1, 99):
        cambist = start(CAMBIST_HOME=str(tmp_path / str(step)))
        uses = changing_at(step, cambist._services.store.database, returns=returns)
        if question == "rate":
            rate = (await cambist.rate("USD", "VND", on=DAY, source="frankfurter")).rate
        else:
            rate = (await cambist.history("USD", "VND", start=DAY, end=DAY, source="frankfurter")).points[0].rate
        assert rate == web.world.fixing("frankfurter", "VND", DAY), step
        if len(uses) < step:
            break
    assert 5 < step < 98


def changing_at(step, database, *, returns):
    uses, run = [], database._run
    if returns:
        database._step_in(StoreUnavailable("is away"))
        database._pause = 3600

    async def counted(use):
        uses.append(use)
        if len(uses) == step and returns:
            await database._try_again()
        elif len(uses) == step:
            database._step_in(StoreUnavailable("is away"))
        return await run(use)

    database._run = counted
    return uses


@contextmanager
def locked(place):
    with place.connect() as db:
        db.execute("BEGIN IMMEDIATE" if hasattr(place, "home") else "BEGIN; LOCK TABLE memos")
        yield
        db.execute("ROLLBACK")


async def test_a_lock_that_is_held_stalls_neither_the_event_loop_nor_a_second_question(place, open_store, monkeypatch):
    monkeypatch.setattr(memory_fallback, "_FIRST_PAUSE", 3600)
    monkeypatch.setattr(sqlite, "_LOCK_WAIT", 1)
    store = open_store()
    await store.key_values.put("first", 1, 0, None)
    with locked(place):
        waiting, turns = asyncio.create_task(store.key_values.put("second", 2, 0, None)), 0
        while not waiting.done():
            turns += 1
            await asyncio.sleep(0.01)
        assert turns > 5
        assert store.database.problem
        await store.key_values.put("third", 3, 0, None)
        assert [await store.key_values.get(name, 0) for name in ("second", "third")] == [2, 3]
        assert store.database.switches == 1


async def test_a_postgresql_that_has_frozen_is_given_up(on_postgres, open_store):
    store = open_store()
    (backend,) = await store.database.write(lambda db: db.execute("SELECT pg_backend_pid()").fetchone())
    os.kill(backend, signal.SIGSTOP)
    try:
        async with asyncio.timeout(60):
            await store.key_values.put("name", 1, 0, None)
    finally:
        os.kill(backend, signal.SIGCONT)
    assert store.database.problem


async def test_a_host_that_never_answers_is_given_up(web, start):
    pytest.importorskip("psycopg")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://me:{PASSWORD}@127.0.0.1:{silent.getsockname()[1]}/rates?connect_timeout=2"
        assert codes(await start(CAMBIST_DATABASE_URL=url).price("BTC", on=DAY)) == ["store_unavailable"]


async def test_connections_are_reused_and_closed(on_postgres, open_store):
    def backends():
        with on_postgres.connect() as db:
            ours = "application_name = 'cambist' AND datname = current_database()"
            return db.execute(f"SELECT COUNT(*) FROM pg_stat_activity WHERE {ours}").fetchone()[0]

    store, threads = open_store(), set(threading.enumerate())
    for _ in range(2):
        await asyncio.gather(
            *(store.key_values.get("name", 0) for _ in range(100)), store.key_values.put("name", 1, 0, None)
        )
    assert 2 <= backends() <= 4
    await store.aclose()
    assert not [each for each in set(threading.enumerate()) - threads if each.name.startswith("cambist-store")]
    await until(lambda: asyncio.to_thread(lambda: backends() == 0))


@pytest.mark.parametrize(
    "url", ["mysql://me:{}@host/db", "postgresql://me:a@{}@host/db", "postgresql://me:{}@host/db?nonsense=1"]
)
def test_a_bad_address_is_named_without_its_password(url):
    with pytest.raises(InvalidArgument, match="CAMBIST_DATABASE_URL") as error:
        Cambist({"CAMBIST_DATABASE_URL": url.format(PASSWORD)})
    assert PASSWORD not in str(error.value)


def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "cambist.store.postgres", raising=False)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(InvalidArgument, match=r"cambist\[postgres\]"):
        Cambist({"CAMBIST_DATABASE_URL": "postgresql://127.0.0.1/rates"})
