"""`cambist value`, and the examples in the manual."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from file_kit import HEADER, expenses, rows_of, run

import cambist

DOCS = Path(__file__).parents[2] / "docs"


def test_stdout_can_be_the_csv_and_then_the_summary_goes_to_stderr():
    done = run("value", "-", "--quote", "EUR", "--output", "-", input=HEADER + "2024-03-05,茶,10,USD\n")
    assert rows_of(done.stdout)[1][:5] == ["2024-03-05", "茶", "10", "USD", "9.22"]
    assert (done.returncode, done.stderr.splitlines()[0]) == (0, "9.22 EUR for 1 row")


@pytest.mark.heavy
def test_a_repeated_where_adds_a_condition():
    rows = HEADER + "2024-03-05,Tea,10,USD\n2024-03-05,Tea,20,EUR\n2024-03-05,Rent,40,EUR\n"
    note = HEADER.split(",")[1]
    done = run("value", "-", "--quote", "EUR", "--where", f"{note}=Tea", "--where", "Currency=EUR", input=rows)
    assert done.stdout.splitlines()[0] == "20.00 EUR for 1 row"


def test_a_partial_total_exits_with_3_and_json_is_the_python_answer(tmp_path):
    (tmp_path / "in.txt").write_text(expenses(3) + "2024-03-05,,x,USD\n")
    done = run("value", tmp_path / "in.txt", "--quote", "EUR", "--json")
    assert (done.returncode, json.loads(done.stdout)) == (3, cambist.value_file(tmp_path / "in.txt", "EUR").to_dict())


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("name", ["missing.csv", ".", "pipe.csv", "a\0.csv"])
def test_what_is_no_file_is_refused_without_waiting(tmp_path, name):
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(cambist.BadFile):
        cambist.value_file(f"{tmp_path}/{name}", "EUR")


@pytest.mark.heavy
def test_nothing_loads_the_file_libraries_before_they_are_needed():
    script = (
        "import sys, cambist.cli, cambist.server; cambist.server.create_server()\n"
        "assert 'cambist.tabular' not in sys.modules\n"
        f"cambist.value_file(text={expenses(1)!r}, quote='EUR')\n"
        "assert not {'chardet', 'python_calamine', 'xlsxwriter'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
@pytest.mark.parametrize("page", ["files.md", "readings.md", "tables.md"])
def test_each_example_in_the_manual_prints_what_is_shown(tmp_path, page):
    text = (DOCS / page).read_text("utf-8")
    examples = re.findall(r"```sh\n(.*?)```\s+```text\n(.*?)```", text, re.DOTALL)
    assert len(examples) == text.count("```sh") > 0
    for command, shown in examples:
        done = subprocess.run(["sh", "-c", command], capture_output=True, encoding="utf-8", cwd=tmp_path, timeout=240)
        for line in shown.splitlines():
            assert re.search(".*".join(map(re.escape, line.split("…"))), done.stdout + done.stderr), (line, done)
