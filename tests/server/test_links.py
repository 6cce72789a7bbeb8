"""A link never leads a tool out of the allowed folders, even where the system cannot follow it to its end."""

import pytest
from file_kit import HEADER
from mcp import Client

from cambist.server import create_server

pytestmark = pytest.mark.anyio
ONE_ROW = HEADER + "2024-03-05,Taxi,10,USD\n"


@pytest.mark.parametrize("detour", ["loop/..", "ping/..", "loop/x/../..", "missing/..", "missing/../loop/.."])
async def test_a_path_through_a_loop_neither_reads_nor_writes_outside(tmp_path, detour):
    allowed, outside = tmp_path / "allowed", tmp_path / "outside"
    allowed.mkdir()
    outside.mkdir()
    (outside / "secret.csv").write_text(ONE_ROW)
    links = {"loop": "loop", "ping": "pong", "pong": "ping", "l.csv": outside / "secret.csv", "out": outside}
    for name, target in links.items():
        (allowed / name).symlink_to(target)
    async with Client(create_server({"CAMBIST_ALLOWED_DIRS": str(allowed)})) as client:
        for arguments in (
            {"path": f"{allowed}/{detour}/l.csv"},
            {"path": f"{allowed}/{detour}/out/secret.csv"},
            {"text": ONE_ROW, "output": f"{allowed}/{detour}/out/new.csv"},
        ):
            result = await client.call_tool("value_file", {"quote": "EUR"} | arguments)
            assert result.content[0].text.startswith("not_allowed: ")
    assert [file.name for file in outside.iterdir()] == ["secret.csv"]
