"""Fuzz targets for frames and for typed text. What must hold is taken from the parsers' own tests."""

from contextlib import suppress
from datetime import date

from faults.mutations import as_bytes, damaged
from parse import test_typed_input as typed
from questions.history import test_properties as histories
from transport import test_decoder as decoding

from cambist import CambistError
from cambist.parse.holdings import parse_holding, split_holdings

_CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "convert", "x": [1.5e3, {"é": '"\\'}]}}
_FRAMES = [*(wrap(_CALL) for _, wrap in decoding.STYLES.values()), *decoding.JUNK]
_FRAME_WORDS = [*'{}[]"\\:,\n', "\\u", "\\ud800", "NaN", "null", "1e999", "Content-Length:", "\r\n\r\n", "[" * 70]
_DATES = [
    *(spelling.format(date(2024, 3, 5), 113) for spelling in typed.SPELLINGS),
    *("2024-03-05T14:30:59.5+08:00", "2024-10-27 03:30 Europe/Berlin", "2024-03-05 下午2点30分 北京时间", "13/03/2024"),
    *("yesterday at 2 p.m.", "today", "now", "1900-01-01 00:00 +14", "1911-03-10 23:55 Europe/Paris", "113/03/05"),
]
_PERIODS = ["2025", "2025-Q1", "2025年第一季度", "march 2024", "ytd", "last 30 days", "5y", "2024-01..2025-h1", *_DATES]
_ZONES = ["+08:00", "utc-12", "Asia/Kathmandu", "Pacific/Apia", "Africa/Monrovia", "Etc/GMT-14", "America/Sao_Paulo"]
_DATE_WORDS = [*"-/.: ,+TZ年月日点時分秒至~", "民國", "pm", "晚上", "sept", "today", " to ", "..", "q4", "w", *_ZONES]
_AMOUNTS = ["1,250.50", "1.250,5", "1 250,5", "1'250", "１２５０．５", "12,34,567", "-1.5e3", "−3万", ".5", "1.2億"]
_ASSETS = ["USD", "btc", "美金", "NT$", "XXBT", "Swiss franc", "currency:MNT", "coin:bitcoin", "cmc:1", "BTC/USD"]
_ASSETS += ["ethereum:0x" + "ab" * 20, "LUNA", "1000SATS", "0.5 BTC; 2 ETH; 3万 CNY", "1INCH 5, €1.250,5"]


def _claim(test):
    return test.hypothesis.inner_test


def _text(random, seeds, words):
    seeds = list(map(as_bytes, seeds))
    return damaged(random, random.choice(seeds), seeds, words).decode(
        errors=random.choice(["ignore", "surrogateescape"])
    )


def frames(random):
    stream = damaged(random, b"".join(random.choices(_FRAMES, k=random.randint(1, 3))), _FRAMES, _FRAME_WORDS)
    cuts = sorted(random.choices(range(len(stream) + 1), k=random.choice([1, 3, 30])))
    yield stream, cuts
    pieces = [stream[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    decoding.decode(*pieces)
    _claim(decoding.test_no_soup_of_tokens_hides_a_message_sent_after_a_pause)([stream])


def dates(random):
    on, *ends = (_text(random, seeds, _DATE_WORDS) for seeds in (_DATES, _PERIODS, _PERIODS))
    zone = random.choice([None, random.choice(_ZONES), _text(random, _ZONES, _DATE_WORDS)])
    yield on, ends, zone
    _claim(typed.test_fuzz_dates)(on, zone)
    for texts in ((ends[0], None, None), (None, *ends)):
        _claim(histories.test_fuzz_a_period_is_in_order_or_a_coded_error)(texts, zone)


def amounts(random):
    yield (text := _text(random, _AMOUNTS, [*"-+.,' eE_万亿千百−９", "000", ",000", "e-"]))
    _claim(typed.test_fuzz_amounts)(text)


def assets(random):
    yield (text := _text(random, _ASSETS, [*":/-$¥ .;,=", "coin:", "cmc:", "solana:", "dollar", "元"]))
    _claim(typed.test_fuzz_assets)(text)
    with suppress(CambistError):
        for entry in split_holdings(text):
            assert parse_holding(entry)[0].is_finite()
