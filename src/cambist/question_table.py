"""Names each question's tool and command. Their arguments come from the signature of its method in `api.py`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from cambist.api import Cambist

Method = Callable[..., Awaitable[Any]]


@dataclass(frozen=True)
class Tool:
    """A question as an MCP tool. A model may be shown its description and nothing else about the server."""

    name: str
    title: str
    description: str
    asks_sources: bool = True


@dataclass(frozen=True)
class Command:
    """A question as a command. The first sentence of `help` is also its line in the list of commands."""

    name: str
    help: str


@dataclass(frozen=True)
class Question:
    """A method of `Cambist`, with its command and, if a model may ask it, its tool."""

    method: Method
    command: Command
    tool: Tool | None = None


QUESTIONS = (
    Question(
        Cambist.price,
        Command("price", "The price of a coin, in USD unless QUOTE is given."),
        Tool(
            "get_price",
            "Coin price",
            "Get one crypto coin's price, with its source: live with its 24-hour change, at a past day's close, "
            "or at a past minute. For an amount use convert, and for several coins rate_sheet.",
        ),
    ),
    Question(
        Cambist.rate,
        Command("rate", "What 1 BASE is worth in QUOTE."),
        Tool(
            "fx_rate",
            "Exchange rate",
            "Get an exchange rate (汇率), with its source and date: how much quote 1 base buys, latest or on a past"
            " date. Currency rates are daily reference rates. For an amount, use convert.",
        ),
    ),
    Question(
        Cambist.convert,
        Command("convert", "What AMOUNT of BASE is worth in QUOTE."),
        Tool(
            "convert",
            "Convert an amount",
            "Convert an amount between any currencies, crypto coins or precious metals, now or at a past date or "
            "time. The result is exact and names its source: use this rather than multiply a rate yourself.",
        ),
    ),
    Question(
        Cambist.compare,
        Command("compare", "Every source's rate, and what an offer costs."),
        Tool(
            "compare_rates",
            "Compare rates",
            "Check whether a bank's or a money changer's rate is fair and what it costs the user, or whether "
            "publishers agree. Gives each publisher's rate for one pair, with the spread.",
        ),
    ),
    Question(
        Cambist.history,
        Command(
            "history",
            "The rates of a period, with their average, low and high.\n\nExits with 3 if some days have no rate.",
        ),
        Tool(
            "rate_history",
            "Rate history",
            "Get one pair of currencies or coins over a period: its average, closing rate, low, high, change and "
            "volatility, with its points and optionally a chart. Use this rather than average rates yourself.",
        ),
    ),
    Question(
        Cambist.rate_sheet,
        Command(
            "sheet",
            "Many pairs at once, as in `sheet USD,EUR,JPY TWD --period 2025-03`.\n\n"
            "BASES and QUOTES are lists. With no QUOTES, a coin is priced in USD and a currency in the major ones. "
            "Exits with 3 if some pairs or days have no rate.",
        ),
        Tool(
            "rate_sheet",
            "Rate sheet",
            "Get up to 100 pairs of currencies or coins in one call: each one's rate or converted amount, or its "
            "average, closing rate, low, high and change over a period or each month of it.",
        ),
    ),
    Question(
        Cambist.value_holdings,
        Command(
            "holdings",
            'The value and weight of each holding, as in "0.5 BTC; 2 ETH", and their total.\n\n'
            "Exits with 3 if some could not be priced.",
        ),
        Tool(
            "value_holdings",
            "Value holdings",
            "Value a portfolio of coins and currencies, now or at a past time. Gives each holding's value and "
            "weight, and the total.",
        ),
    ),
    Question(
        Cambist.value_file,
        Command(
            "value",
            "Value every row of FILE, or of stdin if that is -.\n\n"
            "It may be CSV, TSV, XLSX, XLS, ODS, OFX, CAMT.053 or MT940. "
            "Exits with 3 if some rows could not be priced.",
        ),
        Tool(
            "value_file",
            "Value a file",
            "Value every row of a bank statement, expense list or crypto exchange export at its own date, in one "
            "call. Gives the total, subtotals and rows. Pass path or text as it is, without cleaning it: columns "
            "are found unaided, and whatever is unclear comes back as a question.",
        ),
    ),
    Question(
        Cambist.exchange_gains,
        Command(
            "gains",
            "Realised and unrealised exchange differences on the invoices in FILE, or in stdin if that is -.\n\n"
            "Payables are negative unless --side says so, and a gain is positive. "
            "Exits with 3 if some rows could not be priced.",
        ),
        Tool(
            "exchange_gains",
            "Exchange gains",
            "Work out realised and unrealised exchange gains and losses (汇兑损益) on a list of foreign-currency "
            "invoices or balances at a closing date. Pass path or text as it is: columns are found unaided, and "
            "whatever is unclear comes back as a question.",
        ),
    ),
    Question(
        Cambist.top,
        Command("top", "The largest coins by market value."),
        Tool(
            "top_coins",
            "Top coins",
            "List the largest crypto coins by market value now, or the day's gainers or losers, with price, "
            "24-hour change and volume, and the whole market's value.",
        ),
    ),
    Question(
        Cambist.find,
        Command("find", "Find a currency or coin, and the string to pass for it."),
        Tool(
            "find_asset",
            "Find an asset",
            "Find a currency or coin, and the exact string to pass for it. Use this only after a name was refused"
            " as unknown or ambiguous, or to see which assets share a name.",
        ),
    ),
    Question(
        Cambist.sources,
        Command("sources", "The sources, with their coverage, keys and health."),
        Tool(
            "list_sources",
            "List sources",
            "List the publishers of rates with their coverage, key status and health, and the tax offices' rules "
            "with their legal sources.",
            asks_sources=False,
        ),
    ),
    Question(
        Cambist.sync,
        Command(
            "sync",
            "Store the daily rates of pairs, for work offline.\n\n"
            "Each reply is stored as it comes, so a run that was interrupted resumes. Exits with 3 if a source failed.",
        ),
    ),
    Question(
        Cambist.refresh,
        Command(
            "refresh",
            "Fetch days again, and replace their stored and booked figures.\n\n"
            "It prints what changed, and keeps the old values as corrections. Days that cannot be fetched stay as "
            "they were, and the command then exits with 3.",
        ),
    ),
    Question(
        Cambist.doctor,
        Command(
            "doctor",
            "Check the store, the proxy and every source.\n\n"
            "Every route is tried, and some past answers are held against published figures. The report of --json is "
            "safe to paste: it has no key, folder or address. Exits with 3 if some check failed, and 1 if no source "
            "answered.",
        ),
    ),
)
