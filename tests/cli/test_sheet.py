"""`cambist sheet` as a command."""

import json

import pytest
from click.testing import CliRunner

from cambist.cli import main


def sheet(*words):
    return CliRunner().invoke(main, ["sheet", *words, "--on", "2024-03-05"])


@pytest.mark.parametrize("words", [("USD,GBP", "EUR"), ("USD", "GBP", "--quote", "EUR")])
def test_the_lists_may_be_joined_or_apart(words):
    rows = json.loads(sheet(*words, "--json").stdout)["rows"]
    assert [(row["base"], row["quote"]) for row in rows] == [("USD", "EUR"), ("GBP", "EUR")]


def test_three_bare_names_are_not_guessed_at():
    done = sheet("BTC", "ETH", "SOL")
    assert (done.exit_code, "BTC,ETH,SOL" in done.stderr) == (2, True)


def test_an_export_has_stdout_to_itself_and_a_failed_pair_exits_with_3():
    done = sheet("EUR,XYZZY", "USD", "--format", "csv")
    assert done.stdout.splitlines()[:2] == ["base,quote,rate,rate_date,source,note", "EUR,USD,1.0849,2024-03-05,ecb,"]
    assert (done.exit_code, done.stderr[:17]) == (3, "Partial: 2 pairs ")


def test_a_file_is_replaced_only_by_force(tmp_path):
    (path := tmp_path / "rates.txt").write_text("mine")
    words = ("EUR", "USD", "--format", "ledger", "--output", str(path))
    assert (sheet(*words).exit_code, path.read_text()) == (1, "mine")
    assert (sheet(*words, "--force").exit_code, path.read_text().splitlines()[-1]) == (0, "P 2024-03-05 EUR 1.0849 USD")


@pytest.mark.parametrize("name", ["rates.json", "rates.csv"])
def test_json_goes_to_stdout_and_no_file_gets_another_format_in_its_place(tmp_path, name):
    done = sheet("EUR", "USD", "--format", "json", "--output", str(tmp_path / name))
    assert (done.exit_code, "JSON goes to stdout" in done.stderr, (tmp_path / name).exists()) == (2, True, False)
    assert json.loads(sheet("EUR", "USD", "--format", "json", "--output", "-").stdout)["rows"][0]["rate"] == "1.0849"


def test_a_long_sheet_that_went_to_a_file_is_not_printed_as_well(tmp_path):
    words = ["sheet", "USD,JPY,GBP,CHF", "EUR", "--period", "2024", "--interval", "day"]
    printed = CliRunner().invoke(main, [*words, "--output", str(tmp_path / "rates.csv")]).stdout
    assert [line.split(":")[0] for line in printed.splitlines()[1:]] == ["USD/EUR", "JPY/EUR", "GBP/EUR", "CHF/EUR"]
    # The ECB published on 256 days of that year.
    assert len((tmp_path / "rates.csv").read_text().splitlines()) == 1 + 4 * 256
    assert len(CliRunner().invoke(main, words).stdout.splitlines()) > 4 * 256
