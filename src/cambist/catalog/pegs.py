"""Currencies whose issuer holds them at a stated rate to another."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Peg:
    """From `since` on, 1 `base` is `rate` `quote`, in the direction that the issuer states."""

    base: str
    quote: str
    rate: Decimal
    since: date


# Pegs to the euro are no older than the euro, though most continue one to the franc, the mark or the escudo.
_EURO_DAY = date(1999, 1, 1)

_PEGS = {
    "XOF": Peg("EUR", "XOF", Decimal("655.957"), _EURO_DAY),
    "XAF": Peg("EUR", "XAF", Decimal("655.957"), _EURO_DAY),
    # The issuer states 8.38 euros for 1,000 francs. The familiar 119.33 is a rounded inverse.
    "XPF": Peg("XPF", "EUR", Decimal("0.00838"), _EURO_DAY),
    "KMF": Peg("EUR", "KMF", Decimal("491.96775"), _EURO_DAY),
    "CVE": Peg("EUR", "CVE", Decimal("110.265"), _EURO_DAY),
    "BAM": Peg("EUR", "BAM", Decimal("1.95583"), _EURO_DAY),
    "AED": Peg("USD", "AED", Decimal("3.6725"), date(1997, 11, 2)),
    "SAR": Peg("USD", "SAR", Decimal("3.75"), date(1986, 6, 1)),
    "QAR": Peg("USD", "QAR", Decimal("3.64"), date(2001, 7, 9)),
    "BHD": Peg("USD", "BHD", Decimal("0.376"), date(2001, 1, 1)),
    "OMR": Peg("USD", "OMR", Decimal("0.3845"), date(1986, 1, 1)),
    "JOD": Peg("USD", "JOD", Decimal("0.709"), date(1995, 10, 23)),
    "XCD": Peg("USD", "XCD", Decimal("2.70"), date(1976, 7, 7)),
    "BND": Peg("SGD", "BND", Decimal(1), date(1967, 6, 12)),
}


def peg_on(code: str, day: date) -> Peg | None:
    """The peg that holds a currency on that day, if any."""
    return peg if (peg := _PEGS.get(code)) and peg.since <= day else None
