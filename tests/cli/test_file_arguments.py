"""The arguments for reading a file are declared once, and a message spells them as its reader would."""

import inspect
import io
from dataclasses import fields

import pytest
from click.testing import CliRunner
from mcp import Client

import cambist
from cambist.cli import main
from cambist.model.arguments import EntryOptions
from cambist.server import create_server

pytestmark = pytest.mark.anyio
OPEN_CHOICES = [
    ("Date,Amount,Currency\n03/04/2024,1,USD\n", 'reading="date_order=dmy"', "--reading date_order=dmy"),
    ("Date;Amount;Currency\n2024-03-05;1,250;USD\n", 'reading="decimal_mark=,"', "--reading decimal_mark=,"),
    ("Date,Amount\n2024-03-05,1\n", 'base="EUR"', "--base EUR"),
    ("Note,Amount,Currency\nTaxi,1,USD\n", "date_column", "--date-column"),
    ("Date,Amount\n2024-03-05,$1\n", 'assets="$=USD"', "--assets '$=USD'"),
]


@pytest.mark.parametrize(("content", "argument", "flag"), OPEN_CHOICES)
def test_advice_names_a_flag_in_a_terminal_and_an_argument_elsewhere(content, argument, flag):
    said = CliRunner().invoke(main, ["value", "-", "--quote", "EUR"], input=content).stderr
    assert flag in said
    assert argument not in said
    with pytest.raises(cambist.CambistError) as error:
        cambist.value_file(text=content, quote="EUR")
    assert argument in error.value.message
    assert "--" not in error.value.message


def test_advice_in_an_answer_names_a_flag_too():
    invoices = "Invoice,Customer,Invoice date,Amount,Currency\nR-104,Prairie Parts,2024-03-05,1000.00,USD\n"
    done = CliRunner().invoke(main, ["gains", "-", "--quote", "EUR", "--on", "2024-03"], input=invoices)
    assert "pass --previous-close" in done.output


async def test_each_reading_option_is_on_every_face():
    names = {field.name for field in fields(EntryOptions)}
    async with Client(create_server()) as client:
        (tool,) = (each for each in (await client.list_tools()).tools if each.name == "value_file")
    usage = CliRunner().invoke(main, ["value", "--help"]).stdout
    assert names & tool.input_schema["properties"].keys() == {"reading", "base", "where", "period", "group_by"}
    assert names <= inspect.signature(cambist.value_file).parameters.keys()
    assert [name for name in names if f"--{name.replace('_', '-')} " not in usage] == []


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="date_colum"):
        cambist.value_file(text="Date,Amount\n2024-03-05,1\n", quote="EUR", date_colum="A")


async def test_python_keeps_rate_tables_as_the_commands_do(offline):
    content = "date,USD\n2024-03-01,7.10\n"
    with pytest.raises(cambist.BadFile, match="quote=EUR"):
        await offline.add_table("group", text=content)
    table, warnings = await offline.add_table("group", text=content, quote="CNY")
    assert (await offline.tables(), table.pairs, warnings) == ([table], ("USD/CNY",), [])
    assert str((await offline.convert(100, "USD", "CNY", on="2024-03-20", source="table:group")).result) == "710.00"
    await offline.export_table("group", exported := io.BytesIO())
    assert exported.getvalue() == b"date,base,quote,rate\n2024-03-01,USD,CNY,7.10\n"
    assert (await offline.remove_table("group"), await offline.tables()) == (table, [])
