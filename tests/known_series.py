"""What a series should hold, worked out without the code under test."""

from datetime import date, timedelta
from decimal import localcontext

from standin import ecb_rate
from standin.banks import days
from standin.world import Coin
from sums import product, seconds, twelve_digits


def ecb_series(base, quote, first, last):
    """Each day on which the ECB published both sides, and the cross."""
    sides = {day: (ecb_rate(base, day), ecb_rate(quote, day)) for day in days(day_of(first), day_of(last))}
    return {day: product(over, over=[under]) for day, (under, over) in sides.items() if under and over}


def average(rates):
    rates = list(rates)
    with localcontext(prec=400):
        return twelve_digits(sum(rates) / len(rates))


def day_of(text):
    return date.fromisoformat(str(text))


def close(web, source, coin, day):
    return web.world.price(source, coin, seconds(str(day_of(day) + timedelta(days=1))))


def list_coin(web, code, name="Odd Coin"):
    """Has the aggregators list one more coin, and returns its id."""
    web.world.coins.append(Coin(code, name, "odd-coin", 900100, 700, "2"))
    return "coin:odd-coin"
