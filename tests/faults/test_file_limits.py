"""A small file cannot cost much, and a large one is refused at once. Each runs under caps on memory and time."""

import json
from subprocess import PIPE

import pytest
from faults import workbooks
from faults.spawn import spawn
from transport.peer import STATELESS, line, request, text_of

pytestmark = pytest.mark.heavy
HEADER = b"date,note,amount,currency\n"


def value(file, caps):
    with spawn("capped", caps, "value", file, "--quote", "EUR", stdout=PIPE, stderr=PIPE) as process:
        out, log = process.communicate()
    return process.returncode, out.decode() + log.decode()


def test_no_workbook_ends_the_server(tmp_path):
    books = {
        "unplaced.xlsx": workbooks.xlsx_with(workbooks.unplaced(1_000_000, 99)),
        "corner.xlsx": workbooks.xlsx_with(workbooks.stray(b"XFD", 1_048_576)),
        "repeated.ods": workbooks.ods(1_000_000, 90),
        "far.xls": workbooks.xls_with_far_cell(),
        "good.xlsx": workbooks.xlsx_with(b""),
    }
    answers = []
    allowed = {"CAMBIST_ALLOWED_DIRS": str(tmp_path)}
    with spawn("capped", "400,10", "serve", env=allowed, stdin=PIPE, stdout=PIPE) as server:
        for name, content in books.items():
            (tmp_path / name).write_bytes(content)
            arguments = {"path": str(tmp_path / name), "quote": "EUR"}
            server.stdin.write(
                line(request("tools/call", {"name": "value_file", "arguments": arguments, "_meta": STATELESS}))
            )
            server.stdin.flush()
            answers.append(json.loads(server.stdout.readline()))
    assert [text_of(answer).partition(":")[0] for answer in answers[:-1]] == ["too_large"] * 4
    assert answers[-1]["result"]["structuredContent"]["total"] == "100.00"


def test_a_stray_cell_far_below_the_table_costs_little(tmp_path):
    (file := tmp_path / "stray.xlsx").write_bytes(workbooks.xlsx_with(workbooks.stray(b"T", 1_000_000)))
    assert "100.00 EUR" in value(file, "150,2")[1]


@pytest.mark.parametrize("note", [b"a", b'"a"', b'5" disk'], ids=["plain", "quoted", "inches"])
def test_six_million_rows_are_refused_within_two_seconds(tmp_path, note):
    rows = b'2024-03-05,"a\nb",1,USD\n' + b"2024-03-05,%b,1,USD\n" % note * 6_000_000
    (file := tmp_path / "rows.csv").write_bytes(HEADER + rows)
    code, said = value(file, "150,2")
    file.unlink()
    assert (code, said) == (1, "too_large: The file has over 5,000,000 rows. Split it, by year for instance.\n")
