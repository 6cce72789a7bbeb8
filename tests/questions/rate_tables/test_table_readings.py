"""Tables that could be misread: their units, direction, expiry, headers and months."""

from decimal import Decimal

import pytest
from click.testing import CliRunner

import cambist
from cambist.cli import main

CNY = "--quote CNY"
DOLLAR = "2024-03-01,USD,CNY,7.1027"
YEN = "2024-03-01,JPY,CNY,0.0478"


def add(content, flags=""):
    return CliRunner().invoke(main, ["tables", "add", "z", "-", *flags.split()], input=content, catch_exceptions=False)


def stored():
    return CliRunner().invoke(main, ["tables", "export", "z"]).stdout.splitlines()[1:]


@pytest.mark.parametrize(
    ("content", "flags", "rates"),
    [
        ("日期,币种,汇率(每100外币)\n2024-03-01,美元,710.27", CNY, [DOLLAR]),
        ("日期,币种,汇率（每百外币）\n2024-03-01,美元,710.27", CNY, [DOLLAR]),
        ("单位：人民币/100外币\n日期,币种,汇率\n2024-03-01,美元,710.27", CNY, [DOLLAR]),
        ("单位：,人民币/100外币\n日期,美元,100日元,人民币\n2024-03-01,710.27,4.78,100", CNY, [YEN, DOLLAR]),
        ("Date,Currency,Rate per 100 units\n2024-03-01,USD,710.27", CNY, [DOLLAR]),
        ("Date,Currency,Rate (100)\n2024-03-01,USD,710.27", CNY, [DOLLAR]),
        ("Date,Currency,Rate\n2024-03-01,USD,710.27", f"{CNY} --units 100", [DOLLAR]),
        ("每100外币\n日期,币种,汇率\n2024-03-01,USD,7.1027", f"{CNY} --units 1", [DOLLAR]),
        ("Date,Currency,Rate\n2024-03-01,USD,7.1027\n2024-03-01,JPY (100),4.78", CNY, [YEN, DOLLAR]),
        ("Date,USD rate,JPY per 100\n2024-03-01,7.1027,4.78", CNY, [YEN, DOLLAR]),
        ("Date,CNY per USD,CNY per 100 JPY\n2024-03-01,7.1027,4.78", "", [YEN, DOLLAR]),
        ("Rates as per 10 March 2024/10\nDate,USD\n2024-03-01,7.1027", CNY, [DOLLAR]),
        ("日期,美元/人民币,100日元/人民币\n2024-03-01,7.1027,4.78", "", [YEN, DOLLAR]),
        ("日期,美元兑人民币汇率,人民币/100日元\n2024-03-01,7.1027,4.78", "", [YEN, DOLLAR]),
        ("记账汇率表,制表日期\n日期,币种,汇率类型,记账汇率\n2024-03-01,美元,固定,7.1027", CNY, [DOLLAR]),
        ("日期,货币,中行折算价\n2024-03-01,美元,710.27", f"{CNY} --units 100", [DOLLAR]),
        ("日期,幣別,即期買入\n2024-03-01,USD,31.55", "--quote TWD", ["2024-03-01,USD,TWD,31.55"]),
        ("月份,币种,平均汇率,期末汇率\n202403,USD,7.2,7.1027", f"{CNY} --rate-column 期末汇率", [DOLLAR]),
        ("Date,Currency,Ours\n2024-03-01,USD,7.1027", f"{CNY} --rate-column Ours", [DOLLAR]),
        ("From,To,Currency,Rate\n2024-03-01,2024-03-31,USD,7.1027", CNY, [DOLLAR]),
        *(
            (f"{header},USD\n{month},7.1027", CNY, [DOLLAR])
            for header in ("年月", "月份", "日期")
            for month in ("202403", "113/03", "11303", "113年3月", "2024.03", "03/2024")
        ),
    ],
)
def test_a_table_is_read_as_it_is_meant(content, flags, rates):
    assert (done := add(content, flags)).exit_code == 0, done.stderr
    assert stored() == rates


def test_a_stated_unit_is_reported_and_holds_where_the_ecb_has_no_rate():
    done = add("单位：人民币/100外币\n日期,币种,汇率\n2024-03-05,TWD,22.75", CNY)
    assert "read as per 100" in done.stderr
    assert cambist.convert(1000, "TWD", "CNY", on="2024-03-05", source="table:z").result == Decimal("227.50")


@pytest.mark.parametrize(
    ("content", "flags", "way_out"),
    [
        ("Date,USD\n2024-03-01,7.10", "--base CNY", "inverted. Swap --base and --quote"),
        ("Date,USD/EUR\n2024-03-01,1.08", "", "inverted."),
        ("Date,USD\n2024-03-01,710.27", CNY, "per 100. Pass --units 100"),
        ("Date,USD,JPY\n2024-03-01,7.1,4.78", CNY, "write 100JPY"),
        ("Date,KRW\n2024-03-01,5.39", CNY, "--units 1000"),
        ("Date,USD\n2024-03-01,710.27", "--base CNY", "inverted, and per 100"),
        ("Date,USD\n2024-03-01,7.1", f"{CNY} --units 100", "100 times too small"),
        ("Date,USD\n2099-03-01,710.27", CNY, "--units 100"),
        ("Date,USD\n2024-03-01,7.1", f"{CNY} --units 7", "--units 7 is not"),
        ("日期,币种,汇率(每100外币)\n2024-03-01,TWD,22.75", "--base CNY", "--quote CNY, not --base"),
        ("JPY and KRW per 100\nDate,JPY,USD\n2024-03-01,21.0,31.5", "--quote TWD", "--units 100 or --units 1"),
        ("每100外币(日元除外)\n日期,JPY\n2024-03-01,0.21", "--quote TWD", "units column"),
        ("月份,币种,平均汇率,期末汇率\n2024-03,USD,7.2,7.1", CNY, "'期末汇率'. Pass one of them as --rate-column"),
        ("日期,USD\n202413,7.1", CNY, "a month like 2024-03"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_way_out(content, flags, way_out):
    assert way_out in add(content, flags).stderr
    assert stored() == []


def test_an_odd_rate_can_be_imported():
    assert add("Date,USD/CNY\n2024-03-01,6.5").stderr == ""
    assert "at the ECB" in add("Date,USD/CNY\n2024-03-01,4", "--force").stderr
    assert "--no-check" in add("Date,EUR/USD\n2024-03-01,0.92", "--force").stderr
    assert add("Date,EUR/USD\n2024-03-01,0.92", "--force --no-check").stderr == ""
    assert stored() == ["2024-03-01,EUR,USD,0.92"]


@pytest.mark.parametrize("days", ["生效日期,失效日期", "开始日期,结束日期", "Valid from,Valid to", "Date,Expiry"])
def test_an_expiry_column_is_said_to_be_unused_and_its_advice_works(days):
    content = f"{days},币种,汇率\n2024-03-01,2024-03-10,USD,7.1"
    warning = add(content, CNY).stderr
    assert ("is not used" in warning, "--max-age 9," in warning) == (True, True)
    add(content, f"{CNY} --force --max-age 9")
    assert cambist.rate("USD", "CNY", on="2024-03-10", source="table:z").rate == Decimal("7.1")
    with pytest.raises(cambist.NoRate):
        cambist.rate("USD", "CNY", on="2024-03-11", source="table:z")


def test_a_likely_choice_is_reported():
    warnings = add("Date,Pair,Rate,Closing rate\n01.03.2024,USD/CNY,7.1027,7.2").stderr
    assert ("--rate-column" in warnings, "day first" in warnings, stored()) == (True, True, [DOLLAR])
