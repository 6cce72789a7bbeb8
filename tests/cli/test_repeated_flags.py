"""No command takes the last of a flag's values and drops the others."""

import click
import pytest
from click.testing import CliRunner

from cambist.cli import main
from cambist.cli.repeated_flags import guard_repeated_flags

REPEATABLE = {"--header", "--allow"}
JOINED = {"--reading", "--where", "--assets", "--rates", "--accounts"}


def flags_with_a_value(command=main, words=()):
    for option in command.params:
        if isinstance(option, click.Option) and not option.is_flag:
            yield words, option
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from flags_with_a_value(subcommand, (*words, name))


def invoke(*words):
    return CliRunner().invoke(main, words)


def test_every_flag_that_takes_one_value_refuses_two():
    tried = set()
    for words, option in flags_with_a_value():
        if (flag := option.opts[0]) not in REPEATABLE | JOINED:
            first, second = getattr(option.type, "choices", ("1", "2"))[:2]
            done = invoke(*words, flag, first, flag, second)
            assert (done.exit_code, f"{flag} is given more than once" in done.stderr) == (2, True), (words, done.output)
            tried.add(" ".join((*words, flag)))
    assert {"sheet --quote", "rate --on", "tables add --max-age", "serve --port", "install --config"} < tried


def test_the_refusal_shows_both_values_however_the_flag_is_spelt():
    done = invoke("sheet", "USD", "EUR", "-o", "a.csv", "--output=b.csv")
    assert "Error: --output is given more than once: 'a.csv' and 'b.csv'. Give it once." in done.stderr


def test_the_same_value_twice_is_no_conflict():
    done = invoke("sheet", "EUR", "--quote", "USD", "--quote", "USD", "--on", "2024-03-05")
    assert "EUR/USD 1.0849 @ 2024-03-05" in done.stdout


def test_a_guarded_flag_keeps_its_default_and_its_type():
    seen = {}
    options = [
        click.Option(["--size"], default=0),
        click.Option(["--name"]),
        click.Option(["--port"], type=int),
        click.Option(["--where"]),
        click.Option(["--each"], multiple=True),
    ]
    guard_repeated_flags(command := click.Command("try", params=options, callback=seen.update))
    CliRunner().invoke(command, "--port 80 --where a=1 --where b=2 --each x --each y")
    assert seen == {"size": 0, "name": None, "port": 80, "where": "a=1; b=2", "each": ("x", "y")}


def test_a_required_flag_is_still_required():
    assert "Missing option '--quote'" in invoke("value", "statement.csv").stderr


def test_a_flags_own_callback_is_not_dropped_in_silence():
    with pytest.raises(TypeError, match="--name has a callback"):
        guard_repeated_flags(click.Command("try", params=[click.Option(["--name"], callback=print)]))


def test_a_header_that_is_named_twice_is_refused_without_showing_its_values():
    done = invoke("call", "--server", "http://127.0.0.1:0/mcp", "--header", "Key: secret", "--header", "key: other")
    assert (done.exit_code, "key is given twice" in done.stderr, "secret" in done.stderr) == (2, True, False)
