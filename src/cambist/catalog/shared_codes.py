"""Currency codes that are also the tickers of coins outside the built-in table."""

from datetime import date

from cambist.catalog.changeovers import replacement
from cambist.catalog.coins import BY_CODE, FIRST_COIN_DAY
from cambist.catalog.currencies import CURRENT, withdrawn_on

# Nearly every code is some token's. These are the ones of coins that a large exchange has listed.
_TRADED = frozenset({"ATS", "BOB", "ERN", "ESP", "MTL", "SBD", "SCR"})

EXCHANGE_FIAT = frozenset(
    """AED ARS AUD BRL CAD CHF CNY COP CZK DKK EUR GBP HKD HUF IDR INR JPY KRW KZT MXN MYR NGN NOK NZD PHP PLN RON RUB
    SEK SGD THB TRY TWD UAH USD VND ZAR""".split()  # noqa: SIM905
)
"""The currencies that exchanges' exports list among coins, where they mean the money."""


def is_shared(code: str, day: date) -> bool:
    """Tell whether a currency's code may as well mean a coin on that day."""
    return (code in BY_CODE and code in CURRENT) or (code in _TRADED and day >= FIRST_COIN_DAY)


def is_out_of_use(code: str, day: date) -> bool:
    """Tell whether a currency had been withdrawn by a day on which there were coins."""
    return day >= FIRST_COIN_DAY and day > (withdrawn_on(code) or date.max)


def is_likelier_a_coin(code: str, day: date) -> bool:
    """Tell whether a currency's code means a coin where one is expected. A currency with no rate left always does."""
    return is_shared(code, day) or (is_out_of_use(code, day) and not replacement(code, day))
