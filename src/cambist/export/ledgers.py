"""Writes prices and journals as directives for plain-text accounting: Beancount, or Ledger and hledger."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from cambist.model.assets import Asset
from cambist.model.formatting import format_decimal, one_line

if TYPE_CHECKING:
    from cambist.model.gains import JournalLine

_BEANCOUNT_NAME = re.compile(r"(?!(?:TRUE|FALSE|NULL)$)[A-Z][A-Z0-9'._-]*[A-Z0-9]")


class Prices(NamedTuple):
    """One pair's rates, by day."""

    base: Asset
    quote: Asset
    days: Sequence[tuple[date, Decimal]]


def price_list(form: str, comments: Iterable[str], pairs: Iterable[Prices]) -> str:
    """Write the comments, then the prices by day, in one of the `LEDGERS`. An asset has no price in itself."""
    directive, name_of = LEDGERS[form]
    lines: dict[tuple[date, str, str], Decimal] = {}
    for base, quote, days in pairs:
        if base != quote:
            names = name_of(base), name_of(quote)
            lines |= {(day, *names): rate for day, rate in days}
    by_day = sorted(lines.items(), key=lambda line: line[0][0])
    prices = (directive.format(day, base, format_decimal(rate), quote) for (day, base, quote), rate in by_day)
    return "\n".join([*(f"; {one_line(line, 1000)}" for line in comments), *prices, ""])


def journal_text(
    form: str, comments: Iterable[str], lines: Sequence["JournalLine"], quote: Asset, classes: Mapping[str, str]
) -> str:
    """Write the comments, the accounts, and a transaction for each debit and its credit, in one of the `LEDGERS`.

    Args:
        classes: Whether each account is one of Assets, Liabilities, Income or Expenses.
    """
    unit, is_beancount = LEDGERS[form][1](quote), form == "beancount"
    names = {
        line.account: _beancount_account(line.account, classes[line.account])
        if is_beancount
        else _ledger_account(line.account)
        for line in lines
    }
    text = [*(f"; {one_line(line, 1000)}" for line in comments), ""]
    if lines and is_beancount:
        text += ["; Delete the accounts that your books have opened already."]
        text += [f"{lines[0].date} open {name}" for name in dict.fromkeys(names.values())]
    elif lines:
        # Books that write a decimal comma would otherwise read 1.250 KWD as over a thousand.
        text += ["decimal-mark .", f"commodity {unit}", *(f"account {name}" for name in dict.fromkeys(names.values()))]
    for debit, credit in zip(lines[::2], lines[1::2], strict=True):
        memo = re.sub(r'[";\\|]', " ", debit.memo)
        text += ["", f'{debit.date} * "{memo}"' if is_beancount else f"{debit.date} * {memo}"]
        for line in (debit, credit):
            amount = line.debit or line.credit.copy_negate()
            text.append(f"    {names[line.account]:<44}  {format_decimal(amount):>14} {unit}")
    return "\n".join([*text, ""])


def _beancount_account(name: str, kind: str) -> str:
    """Beancount wants a class first, and then parts of letters, digits and hyphens that begin with a capital."""
    parts = [re.sub(r"[\W_]+", "-", part).strip("-") or "X" for part in name.split(":")]
    parts = [part[0].upper() + part[1:] for part in parts]
    parts = [part if part[0].isupper() or part[0].isdecimal() else f"X-{part}" for part in parts]
    has_class = len(parts) > 1 and parts[0] in ("Assets", "Liabilities", "Equity", "Income", "Expenses")
    return ":".join(parts if has_class else [kind, *parts])


def _ledger_account(name: str) -> str:
    """Two spaces would end the name, a semicolon start a comment, and a first bracket make the posting virtual."""
    return " ".join(name.replace(";", " ").split()).lstrip("([*!# ") or "unnamed"


def _beancount_name(asset: Asset) -> str:
    """Return a name that Beancount accepts for an asset.

    A ticker that is merely trimmed to fit, such as `USD$`, could turn into another asset's.
    """
    code = asset.code
    candidates = (code, f"X{code}" if code[0].isdigit() else "", re.sub("[^A-Z0-9]+", "-", asset.id.upper()))
    return next((name for name in candidates if _BEANCOUNT_NAME.fullmatch(name)), f"{candidates[-1]}X")


def _ledger_name(asset: Asset) -> str:
    if asset.code.isalpha():
        return asset.code
    name = asset.code if re.fullmatch(r"[\w$.:-]+", asset.code) else asset.id
    return f'"{name}"'


LEDGERS: dict[str, tuple[str, Callable[[Asset], str]]] = {
    "beancount": ("{} price {} {} {}", _beancount_name),
    "ledger": ("P {} {} {} {}", _ledger_name),
}
"""Each format's directive, and its way to name an asset."""
