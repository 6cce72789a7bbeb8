"""The rows that are kept for a link are bounded, private, and gone after their hour."""

import os
import sqlite3
from contextlib import closing
from datetime import timedelta

import anyio
import pytest
from file_kit import HEADER, expenses
from mcp import Client
from standin import NOW

from cambist import Cambist
from cambist.api import services_of
from cambist.export.pages import Pages
from cambist.questions.pages import drop_expired_pages, keep_pages
from cambist.server import create_server
from cambist.settings import load_settings
from cambist.store import Store, sqlite
from cambist.store.pages import StoredPages, read_page

pytestmark = pytest.mark.anyio
MIB = 2**20


def bytes_in(home):
    return sum(file.stat().st_size for file in home.iterdir())


async def test_a_huge_header_is_not_kept_once_for_every_row(home):
    header = HEADER.strip() + "".join(f",{number}{'h' * 50_000}" for number in range(4))
    async with Client(create_server()) as client:
        text = header + "\n" + "2024-03-05,,1,USD\n" * 2000
        answer = (await client.call_tool("value_file", {"quote": "EUR", "text": text})).structured_content
        assert (await client.read_resource(answer["link"])).contents[0].text.count("2024-03-05,,1,USD") == 2000
        assert bytes_in(home) < MIB


def test_one_calls_pages_stop_at_their_bytes(monkeypatch):
    monkeypatch.setattr("cambist.export.pages.MOST_BYTES", 100_000)
    pages = Pages()
    pages.start([["note"]])
    pages.write([["x" * 30_000] * 10])
    assert (len(pages.texts()), pages.is_cut) == (3, True)


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
async def test_whoever_holds_the_most_loses_their_oldest_result(kind, request):
    url = request.getfixturevalue("database_url") if kind == "postgres" else ""
    store = Store(load_settings({"CAMBIST_DATABASE_URL": url}))
    pages, put = StoredPages(store.pages.database, bytes_each=3 * MIB, bytes_in_all=5 * MIB), []

    async def kept_after(*keys):
        for key in keys:
            put.append(key)
            await pages.put(key[0], key, [key], MIB, 1000 + len(put), 3600)
        return [key for key in put if await read_page(pages.database, key[0], key, 1, 2000)]

    assert await kept_after("b1", "a1", "a2", "a3", "a4") == ["b1", "a2", "a3", "a4"]
    assert await kept_after("c1", "c2") == ["b1", "a3", "a4", "c1", "c2"]
    await store.aclose()


async def test_expired_pages_give_their_space_back(home):
    now = NOW
    async with Cambist(clock=lambda: now) as cambist:
        await keep_pages(services_of(cambist), [f"{number}{'x' * 16_000}" for number in range(1000)], None)
        assert bytes_in(home) > 15 * MIB
        now += timedelta(hours=1, seconds=1)
        await drop_expired_pages(services_of(cambist))
        assert bytes_in(home) < MIB


@pytest.mark.heavy
async def test_on_a_full_disk_the_answer_says_so_and_its_link_outlasts_the_recovery(home, monkeypatch):
    connect, is_full = sqlite._connect, True

    def on_small_disk(place, **options):
        connection = connect(place, **options)
        if is_full and place.endswith("cambist.db"):
            connection.execute("PRAGMA max_page_count = 50")  # past which SQLite fails as it does on a full disk
        return connection

    monkeypatch.setattr(sqlite, "_connect", on_small_disk)
    async with Client(server := create_server()) as client:
        answer = (await client.call_tool("value_file", {"quote": "EUR", "text": expenses(5000)})).structured_content
        assert "store_unavailable" in [warning["code"] for warning in answer["warnings"]]
        is_full, database = False, server._cambists[0]._services.store.database
        with anyio.fail_after(60):
            while database.problem:  # noqa: ASYNC110
                await anyio.sleep(0.05)
        last_page = answer["link"].removesuffix("1") + str(answer["pages"])
        assert "Item 4999" in (await client.read_resource(last_page)).contents[0].text


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize("exists", [False, True])
async def test_the_store_is_private_to_its_user(home, exists):
    if exists:
        home.mkdir()
        with closing(sqlite3.connect(home / "cambist.db")) as old:
            old.execute("PRAGMA journal_mode = WAL")
        (home / "cambist.db").chmod(0o644)
    async with Cambist() as cambist:
        await keep_pages(services_of(cambist), ["a statement's rows"], None)
        modes = {file.name: file.stat().st_mode & 0o777 for file in home.iterdir()}
    assert modes == dict.fromkeys(["cambist.db", "cambist.db-wal", "cambist.db-shm"], 0o600)
