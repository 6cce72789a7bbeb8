"""Each stated limit, tried under a memory cap with the input that would cost the most.

Those of a file's size and shape are tried in `test_file_limits.py`.
"""

import zlib
from subprocess import PIPE

import pytest
from faults.size import only_at_full_size
from faults.spawn import spawn
from transport.peer import line, request

pytestmark = pytest.mark.heavy

MIB = 2**20
# Parsed, the smallest JSON values take some 35 times the room of their text.
CAP, CAP_FOR_JSON = 400, 1500


def run(*arguments, stdin=b"", cap=CAP):
    with spawn("capped", cap, *arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        out, log = process.communicate(stdin)
    return out.decode(), log.decode()


def refusal(*arguments):
    out, log = run(*arguments)
    assert not out
    return log.partition(":")[0]


def test_messages_past_the_limits_are_refused_and_the_next_is_served():
    def ping(text):
        return line(request("ping", {"x": "@"})).replace(b'"@"', text)

    messages = [ping(b'"%b"' % (b"x" * 17 * MIB)), ping(b"[" * 4 * MIB + b"]" * 4 * MIB), ping(b"1")]
    out, log = run("serve", stdin=b"".join(messages))
    assert out.count("too_large") == 2, log
    assert len(out.splitlines()) == 3


@only_at_full_size
@pytest.mark.parametrize("item", [b"[],", b"0.1,", b"{},"])
def test_a_message_within_the_limit_is_answered_however_many_values_it_has(item):
    message = line(request("ping", {"x": "@"})).replace(b'"@"', b"[%b1]" % (item * (15 * MIB // len(item))))
    out, log = run("serve", stdin=message + line(request("ping")), cap=CAP_FOR_JSON)
    assert len(out.splitlines()) == 2, log
    assert "MemoryError" not in log


def test_a_reply_that_unpacks_to_a_gigabyte_is_refused(web):
    packer = zlib.compressobj(wbits=31)
    first, next_ = (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    web.handlers["coinbase"] = lambda _: (200, first + next_ * 1024, {"Content-Encoding": "gzip"})
    assert refusal("price", "BTC", "--source", "coinbase") == "too_large"


@only_at_full_size
@pytest.mark.parametrize("item", [b"[],", b"0.1,", b"{},"])
def test_a_reply_within_the_limit_fits_however_many_values_it_has(web, item):
    web.handlers["coinbase"] = lambda _: b"[%b1]" % (item * (31 * MIB // len(item)))
    _, log = run("price", "BTC", "--source", "coinbase", cap=CAP_FOR_JSON)
    assert log.startswith(("too_large", "source_unavailable"))
    assert "MemoryError" not in log


def test_a_number_with_a_huge_exponent_is_refused():
    assert refusal("convert", "1e999999999999", "EUR", "USD", "--on", "2024-03-05") == "too_large"


def test_1000_holdings_are_valued_and_1001_refused():
    options = ("--quote", "USD", "--on", "2024-03-05")
    assert "108490.00" in run("holdings", "100 EUR;" * 1000, *options)[0]  # at 1.0849
    assert refusal("holdings", "100 EUR;" * 1001, *options) == "too_large"


@only_at_full_size
@pytest.mark.parametrize(("rows", "said"), [(5_000_001, "too_large"), (5_000_000, "542450000.00")])
def test_a_file_may_have_five_million_rows(tmp_path, rows, said):
    (file := tmp_path / "rows.csv").write_bytes(b"date,amount,currency\n" + b"2024-03-05,100,EUR\n" * rows)
    assert said in "".join(run("value", file, "--quote", "USD"))
    file.unlink()
