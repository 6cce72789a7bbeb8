"""HMRC's files of yearly average and spot rates."""

import re
from datetime import date

from standin.ecb_copy import COPY_END, ecb_rate
from standin.real_figures import HMRC
from standin.world import wobble

_HEADER = "Country,Unit Of Currency,Currency Code,Sterling value of Currency Unit £,Currency Units per £1"
_CODES = ("AUD", "CAD", "CHF", "DKK", "EUR", "HKD", "JPY", "NOK", "SEK", "USD", "ZAR")


def hmrc_rate(series, code, day):
    """GBP/code in the file of that day."""
    if (series, code, day) in HMRC:
        return HMRC[series, code, day]
    return round(wobble(ecb_rate(code, COPY_END) / ecb_rate("GBP", COPY_END), series, code, day), 4)


def hmrc(request):
    name = re.fullmatch(r"/uk/api/exchange_rates/files/(average|spot)_csv_(\d{4})-(3|12)\.csv", request.path)
    series, day = name[1], date(int(name[2]), int(name[3]), 31)
    if day >= request.now.date():
        return 404, b"Not found"
    rates = {code: hmrc_rate(series, code, day) for code in _CODES}
    return "\n".join(
        [_HEADER, *(f"Somewhere,Unit,{code},{1 / rate:.4f},{rate}" for code, rate in rates.items())]
    ).encode()
