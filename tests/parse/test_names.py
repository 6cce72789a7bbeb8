"""Units, signs, venues' codes, shared codes and pairs, wherever an asset is named."""

from datetime import date
from decimal import Decimal

import pytest
from answering import chosen
from babel import Locale
from babel.numbers import get_territory_currencies
from click.testing import CliRunner

from cambist import AmbiguousAsset, InvalidArgument, SourceUnavailable, UnknownAsset
from cambist.catalog.units import PARTS
from cambist.cli import main
from cambist.parse.assets import clean_name, resolve_asset
from cambist.parse.pairs import pair_named, refuse_unless_a_name

pytestmark = pytest.mark.anyio
ON = "2024-03-05"


def codes(answer):
    return [warning.code for warning in answer.warnings]


@pytest.mark.parametrize(
    ("amount", "unit", "whole", "value"),
    [
        *[("450", name, "GBP", "4.5") for name in ("GBp", "GBX", "gbx")],
        *[("450", "gbp", "GBP", "450"), ("450", "ZAc", "ZAR", "4.5"), ("450", "ILA", "ILS", "4.5")],
        *[("250000", name, "BTC", "0.0025") for name in ("sats", "Satoshi", "聪")],
        *[("2500", name, "BTC", "0.0025") for name in ("bits", "µBTC", "uBTC")],
        *[("250000000", "msat", "BTC", "0.0025"), ("2.5", "mBTC", "BTC", "0.0025")],
        *[("21000", "gwei", "ETH", "0.000021"), ("21000000000000", "wei", "ETH", "0.000021")],
    ],
)
async def test_a_unit_is_the_same_as_an_argument_a_holding_a_header_and_a_cell(offline, amount, unit, whole, value):
    values = [
        (await offline.convert(amount, unit, whole, on=ON)).result,
        (await offline.value_holdings(f"{amount} {unit}", whole, on=ON)).total,
    ]
    for header, row in (
        (f"Amount ({unit})", amount),
        (f"Amount ({unit}),Currency", f"{amount},{whole}"),
        ("Amount,Currency", f"{amount} {unit},{whole}"),
        ("Amount,Currency", f"{amount},{unit}"),
        ("Amount,Unit,Currency", f"{amount},{unit},{whole}"),
    ):
        answer = await offline.value_file(text=f"Date,{header}\n{ON},{row}\n", quote=whole)
        assert codes(answer) == [], header
        values.append(answer.total)
    assert set(values) == {Decimal(value)}


@pytest.mark.parametrize("unit", PARTS, ids=lambda unit: unit.code)
def test_a_units_code_and_id_can_be_passed_back(unit):
    assert {resolve_asset(name, date.max).asset for name in (unit.code, unit.id)} == {unit}


async def test_dollars_in_sats_are_satoshis_and_only_capitals_mean_the_token(cambist):
    price = (await cambist.price("BTC", on=ON)).rate
    assert (await cambist.convert("5", "USD", "sats", on=ON)).result == round(5 * 10**8 / price)
    token = await cambist.price("SATS", on=ON)
    assert (token.id, "pass sats" in token.details()) == ("coin:sats-ordinals", True)


async def test_a_series_and_a_rule_take_a_unit(offline):
    pence, pounds = [await offline.history("EUR", quote, "2024-03") for quote in ("GBp", "GBP")]
    assert [point.rate for point in pence.points] == [100 * point.rate for point in pounds.points]
    under_rule = [
        await offline.convert(*given, "EUR", on=ON, rule="de-vat") for given in (("900", "GBp"), ("9", "GBP"))
    ]
    assert under_rule[0].result == under_rule[1].result


@pytest.mark.parametrize(
    ("holding", "ounces"),
    [
        *[(text, "3.21507466") for text in ("100g gold", "100 grams of gold", "黄金100克", "一百克黄金", "0.1 kg XAU")],
        *[(text, "2") for text in ("2 oz gold", "2 troy ounces of gold", "2盎司黄金", "2 XAU")],
    ],
)
async def test_a_metal_is_weighed_in_troy_ounces_and_says_so(offline, holding, ounces):
    answer = await offline.value_holdings(holding, "XAU", on=ON)
    assert (answer.total, "troy ounce" in answer.details()) == (Decimal(ounces), True)


@pytest.mark.parametrize(
    ("text", "quote", "total"),
    [
        ("Quantity (g),Asset\n@,100,XAU", "XAU", "3.21507466"),
        ("Amount,Asset\n@,100 g,XAU", "XAU", "3.21507466"),
        ("数量,单位,资产\n@,100,克,黄金", "XAU", "3.21507466"),
        ("Amount,Unit,Currency\n@,100,kg,USD", "USD", "100"),
        ("Amount (pence),Currency\n@,450,GBX", "GBP", "4.5"),
        ("Amount (INR Dr),Amount (INR Cr)\n@,,2", "INR", "2"),
        ("金额(小写),金额(大写),币种\n@,100,壹佰元整,CNY", "CNY", "100"),
    ],
)
async def test_a_file_says_what_it_counts(offline, text, quote, total):
    sides = {"debit_column": "B", "credit_column": "C"} if "Dr" in text else {}
    answer = await offline.value_file(text=f"Date,{text}\n".replace("@", ON), quote=quote, **sides)
    assert (answer.total, answer.complete) == (Decimal(total), True)


async def test_a_tokens_m_is_not_millions_and_a_payee_is_not_a_unit(offline):
    staked = await chosen(offline.value_file, "Whole", text=f"Date,Amount (mETH)\n{ON},2\n", quote="ETH", base="ETH")
    assert staked.total == 2
    paid = await offline.value_file(text=f"Date,Amount,To\n{ON},2,Wei\n", quote="CNY", base="CNY")
    assert paid.total == 2


async def test_gram_alone_says_that_it_was_taken_for_the_coin(cambist):
    assert "gram of gold" in (await cambist.price("gram")).details()


async def test_a_rate_table_does_not_take_pence_for_pounds(offline):
    with pytest.raises(InvalidArgument, match="ISO 4217 currencies only"):
        await offline.add_table("books", text=f"Date,Rate\n{ON},85\n", base="EUR", quote="GBp")


@pytest.mark.parametrize(
    "locale",
    ["cs_CZ", "hu_HU", "en_NG", "ar_AE", "ar_SA", "es_PE", "es_PA", "ka_GE", "sw_KE", "fr_SN", "mk_MK", "ne_NP"],
)
def test_a_countrys_own_sign_is_its_currency(locale):
    code = get_territory_currencies(locale[3:], date(2024, 3, 5))[0]
    sign = Locale.parse(locale).currency_symbols[code]
    assert resolve_asset(clean_name(sign, "base"), date.max).asset.id == code


@pytest.mark.parametrize(
    ("name", "code", "warning"),
    [
        ("U", "USDT", "similar_coin"),
        ("LDBTC", "BTC", "staked"),
        ("ETH2.S", "ETH", "staked"),
        ("EOS", "EOS", "similar_coin"),
    ],
)
async def test_a_name_that_is_taken_for_another_says_so(offline, name, code, warning):
    for answer in (await offline.rate(name, code, on=ON), await offline.value_holdings(f"1 {name}", code, on=ON)):
        assert warning in codes(answer)


@pytest.mark.parametrize("sign", ["₮", "C$", "dirham"])
async def test_a_sign_that_several_share_is_ambiguous(offline, sign):
    with pytest.raises(AmbiguousAsset):
        await offline.rate(sign, "USD", on=ON)


async def test_a_dead_currencys_code_is_doubted_once_there_are_coins(offline):
    assert codes(await offline.convert("100", "MTL", "EUR", on=ON)) == ["shared_code"]
    assert codes(await offline.convert("100", "currency:MTL", "EUR", on=ON)) == []
    assert codes(await offline.value_file(text="Date,Amount,Currency\n2001-03-05,1,ESP\n", quote="EUR")) == []
    beside_a_coin = await offline.value_holdings("1 BTC; 100 MTL", "BTC", on=ON)
    assert "can be a coin or the currency" in beside_a_coin.unpriced[0].reason


async def test_where_a_coin_is_expected_a_shared_code_is_never_the_currency_unchecked(offline):
    with pytest.raises(SourceUnavailable, match="pass currency:MTL"):
        await offline.price("MTL", "EUR", on=ON)
    answer = await offline.value_file(text=f"Date,Coin,Change\n{ON},MTL,100\n{ON},EUR,5\n", quote="EUR")
    assert (answer.total, [each.row for each in answer.unpriced], "shared_code" in codes(answer)) == (5, [2], False)


async def test_a_shared_code_under_a_header_of_coins_is_the_coin(cambist):
    answer = await cambist.value_file(text=f"Date,Coin,Change\n{ON},MNT,1\n", quote="coin:mantle")
    assert (answer.total, codes(answer)) == (1, ["shared_code"])


async def test_a_shared_code_that_no_coin_has_stays_the_currency(cambist):
    answer = await cambist.price("ATS", "EUR", on=ON)
    assert (answer.legs[0].source, codes(answer)) == ("law", ["shared_code"])


@pytest.mark.parametrize("pair", ["BTC/USDT", "btc-usdt", "BTC_USDT", "BTCUSDT", "比特币/USDT"])
async def test_a_pair_may_be_the_symbol(cambist, pair):
    assert (await cambist.price(pair, on=ON)).legs == (await cambist.price("BTC", "USDT", on=ON)).legs


def test_a_command_takes_a_pair_for_both_its_arguments():
    assert CliRunner().invoke(main, ["rate", "EUR/USD", "--on", ON]).stdout == f"1 EUR = 1.0849 USD @ {ON}\n"
    assert "Missing argument 'QUOTE'" in CliRunner().invoke(main, ["rate", "EUR"]).stderr


async def test_a_quote_must_agree_with_a_pair(offline):
    assert str((await offline.rate("EURUSD=X", "美元", on=ON)).rate) == "1.0849"
    with pytest.raises(InvalidArgument, match="is a pair in USD"):
        await offline.rate("EUR/USD", "JPY", on=ON)


@pytest.mark.parametrize(
    "name",
    ["WSTETH", "SUSD", "crvUSD", "paypal-usd", "BSC-USD", "USD+", "Aave DAI", "Bitcoin Gold", "E/ACC", "Cat & Mouse"],
)
def test_a_coins_name_is_not_taken_for_a_pair_or_a_list(name):
    assert pair_named(name) is None
    refuse_unless_a_name(name)


@pytest.mark.parametrize(
    "text",
    [
        "BTC, ETH",
        "BTC ETH SOL",
        "bitcoin and ethereum",
        "比特币和以太坊",
        "price of bitcoin",
        "比特币价格",
        "ETH @ $1,800",
        "bitcoin bought at 30000",
        "100 USD",
        "kg",
    ],
)
async def test_a_list_a_phrase_or_a_weight_costs_no_request(cambist, web, text):
    with pytest.raises(UnknownAsset):
        await cambist.price(text)
    assert not web.requests


@pytest.mark.parametrize(
    "name",
    [
        "Dólar blue",
        "dolar MEP",
        "blue dollar",
        "USD blue",
        "euro blue",
        "dólar paralelo",
        "black market naira",
        "美元黑市价",
    ],
)
async def test_a_street_rate_is_no_coin_and_is_not_looked_up(cambist, web, name):
    for question in (cambist.price(name, "ARS"), cambist.convert("100", name, "ARS"), cambist.find(name)):
        with pytest.raises(UnknownAsset, match=r"street or parallel rates.*official rate.*compare_rates"):
            await question
    assert web.requests == []


@pytest.mark.parametrize(("code", "warnings"), [("USD", []), ("GBP", []), ("ISK", ["shared_code"])])
async def test_a_symbol_that_exchanges_use_for_money_needs_no_warning(offline, code, warnings):
    assert codes(await offline.price(code, "EUR", on=ON)) == warnings
