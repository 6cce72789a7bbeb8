"""The command where there is no home folder, when it is told to stop, and on a terminal."""

import io
import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial

import pytest
from file_kit import COMMAND, HEADER, expenses
from loopback import eventually
from transport.peer import STATELESS, line, request

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
WITHOUT_A_USER = """
import pwd, runpy

pwd.getpwuid = {}.__getitem__
runpy.run_module("cambist", run_name="__main__")
"""


@posix
@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("convert 108.49 USD EUR --on 2024-03-05", 0, "100.00 EUR"),  # The ECB published 1.0849 that day.
        ("tables list", 1, "CAMBIST_HOME"),
    ],
)
def test_a_user_without_a_home_is_answered_without_a_store(tmp_path, words, code, said):
    kept = {name: text for name, text in os.environ.items() if not name.startswith(("HOME", "XDG_", "CAMBIST_HOME"))}
    command = [sys.executable, "-c", WITHOUT_A_USER, *words.split()]
    done = subprocess.run(command, env=kept, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout + done.stderr) == (code, True), done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())


@posix
@pytest.mark.heavy
@pytest.mark.parametrize(("name", "stop"), [("out.csv", "SIGTERM"), ("out.xlsx", "SIGHUP")])
def test_a_signal_to_stop_leaves_no_unfinished_file(tmp_path, name, stop):
    (folder := tmp_path / "work").mkdir()
    (folder / "in.csv").write_text(expenses(200_000))
    words = ["value", "in.csv", "--quote", "EUR", "--output", name]
    number, environment = getattr(signal, stop), os.environ | {"TMPDIR": str(folder)}
    # Under nohup, the command would rightly go on ignoring SIGHUP.
    heed = partial(signal.signal, number, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, *words], cwd=folder, env=environment, preexec_fn=heed) as process:
        eventually(lambda: list(folder.glob(".*.part")))
        process.send_signal(number)
    assert (process.returncode, [file.name for file in folder.iterdir()]) == (128 + number, ["in.csv"])


@posix
@pytest.mark.heavy
def test_a_server_that_is_told_to_stop_leaves_no_unfinished_file(tmp_path):
    (folder := tmp_path / "work").mkdir()
    (folder / "in.csv").write_text(expenses(200_000))
    arguments = {"quote": "EUR", "path": str(folder / "in.csv"), "output": str(folder / "out.csv")}
    environment = os.environ | {"CAMBIST_ALLOWED_DIRS": str(folder)}
    with subprocess.Popen([*COMMAND, "serve"], stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(
            line(request("tools/call", {"name": "value_file", "arguments": arguments, "_meta": STATELESS}))
        )
        process.stdin.flush()
        eventually(lambda: list(folder.glob(".*.part")))
        process.terminate()
        process.wait(60)
    assert not list(folder.glob(".*"))


@posix
def test_a_files_escape_sequences_do_not_reach_a_terminal(tmp_path):
    import pty

    title = "\x1b]0;owned\x07"
    rows = f"2024-03-05,Taxi{title},10,USD\n2024-03-05,Bus,10,X{title}\n{title},Tram,\x9b5,USD\n"
    (tmp_path / "in.csv").write_text(HEADER.replace("Amount", f"Amount {title}") + rows, encoding="utf-8")
    leader, follower = pty.openpty()
    words = ["value", "in.csv", "--quote", "EUR", "--output", "-", "--amount-column", "C", "--encoding", "utf-8"]
    written = b""
    with subprocess.Popen([*COMMAND, *words], cwd=tmp_path, stdout=follower, stderr=follower):
        os.close(follower)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(leader, 65536):
                written += chunk
    os.close(leader)
    assert r"Taxi\x1b]0;owned\x07" in written.decode()
    assert [control for control in ("\x1b]", "\x07", "\x9b") if control in written.decode()] == []


@pytest.mark.anyio
@pytest.mark.parametrize("cell", ["x;=3+3", "x\t@A1", "x| +1+1"])
async def test_a_cell_that_another_separator_would_split_into_a_formula_is_quoted(offline, cell):
    output = io.BytesIO()
    await offline.value_file(text=f"{HEADER}2024-03-05,{cell},10,USD\n", quote="EUR", output=output)
    assert f'2024-03-05,"{cell}",10,USD' in output.getvalue().decode()
