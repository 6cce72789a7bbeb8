"""Prompts for common jobs, and the completion of assets in them and in resource URIs."""

from typing import Annotated

from mcp.types import Completion, CompletionArgument
from pydantic import Field

from cambist.catalog import coins, names
from cambist.catalog.currencies import CURRENT
from cambist.server.argument_lengths import check_lengths
from cambist.transport.server import ToolServer

_ASSET_ARGUMENTS = ("base", "quote", "symbol")
_MAX_COMPLETIONS = 100
_LONGEST_NAME = 100
_COMMON = ("USD", "EUR", "CNY", "TWD", "HKD", "JPY", "GBP", "BTC", "ETH", "USDT")


def add_prompts(server: ToolServer) -> None:
    """Register the prompts and the completion handler."""

    @server.prompt(title="Book a foreign expense")
    def book_expense(
        amount: Annotated[str, Field(description="The amount on the receipt")],
        base: Annotated[str, Field(description="The currency on the receipt")],
        quote: Annotated[str, Field(description="The currency of your books")],
        on: Annotated[str, Field(description="The date on the receipt")],
    ) -> str:
        """Convert a receipt at its day's official rate, with a note that an auditor can check."""
        check_lengths(locals())
        return (
            f"Use convert to value {amount} {base} in {quote} on {on}. Give the amount to book, then a one-line "
            "audit note with each published rate, its source and its date. Say so if another day's rate was used."
        )

    @server.prompt(title="Check a bank's offer")
    def check_offer(
        amount: Annotated[str, Field(description="How much you hand over")],
        base: Annotated[str, Field(description="The currency you hand over")],
        quote: Annotated[str, Field(description="The currency you get")],
        offered: Annotated[str, Field(description="How much you get for each unit")],
    ) -> str:
        """See what a bank's or a money changer's rate costs against the reference."""
        check_lengths(locals())
        return (
            f"I hand over {amount} {base} and am offered {offered} {quote} for each. Use compare_rates to tell me "
            "how far that is from the reference rate, what it costs me, and how old the reference is."
        )

    @server.prompt(title="Value a coin trade for tax")
    def value_trade(
        amount: Annotated[str, Field(description="How many coins")],
        symbol: Annotated[str, Field(description="The coin")],
        quote: Annotated[str, Field(description="The currency of your tax return")],
        on: Annotated[str, Field(description="When, with the zone: 2024-03-05 14:30 Asia/Taipei")],
    ) -> str:
        """Value a purchase, sale or reward at its own minute, and check that sources agree."""
        check_lengths(locals())
        return (
            f"Use convert to value {amount} {symbol} in {quote} at {on}, and compare_rates to see whether other "
            "sources agree. Give the value, the coin's full name, each leg with its source and time, and the spread."
        )

    @server.completion()  # type: ignore[no-untyped-call, untyped-decorator]
    async def complete(_ref: object, argument: CompletionArgument, _context: object) -> Completion | None:
        if argument.name not in _ASSET_ARGUMENTS:
            return None
        codes = _codes_for(argument.value[:_LONGEST_NAME])
        return Completion(values=codes[:_MAX_COMPLETIONS], total=len(codes), has_more=len(codes) > _MAX_COMPLETIONS)


def _codes_for(typed: str) -> list[str]:
    """Codes that start with the text, then those of assets with it in a name."""
    by_code = [code for code in (*_COMMON, *coins.BY_CODE, *CURRENT) if code.startswith(typed.strip().upper())]
    by_name = [asset.code for asset in names.containing(typed)] if typed.strip() else []
    return list(dict.fromkeys(by_code + by_name))
