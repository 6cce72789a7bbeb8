"""Tables that could be misread: their units, direction, expiry, headers and months."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner

import cambist
from cambist.cli import main

CASES = Path(__file__).parents[2] / "tabular" / "cases"
TABLE_CASES = [case for case in json.loads((CASES / "index.json").read_text("utf-8")) if "convert" in case]
CNY = "--quote CNY"
DOLLAR = "2024-03-01,USD,CNY,7.1027"
YEN = "2024-03-01,JPY,CNY,0.0478"
MARCH = ",2024-03-31"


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
        ("月份,币种,平均汇率,期末汇率\n202403,USD,7.2,7.1027", f"{CNY} --rate-column 期末汇率", [DOLLAR + MARCH]),
        ("Date,Currency,Ours\n2024-03-01,USD,7.1027", f"{CNY} --rate-column Ours", [DOLLAR]),
        ("From,To,Currency,Rate\n2024-03-01,2024-03-31,USD,7.1027", CNY, [DOLLAR + MARCH]),
        ("Date,Currency,Currency code,Rate\n2024-03-01,Dollar,USD,7.1027", CNY, [DOLLAR]),
        ("Date,Currency,Kód,Rate\n2024-03-01,Dollar,USD,7.1027", CNY, [DOLLAR]),
        ("日期,账套,币种,汇率\n2024-03-01,CNY,美元,7.1027", CNY, [DOLLAR]),
        ("Date,Ours,Rate\n2024-03-01,美元,7.1027", f"{CNY} --currency-column Ours", [DOLLAR]),
        ("Date,Ours,Rate\n2024-03-01,USD/CNY,7.1027", "--currency-column B", [DOLLAR]),
        ("Date,A1,A2,Rate\n2024-03-01,HKD,USD,7.1027", f"{CNY} --currency-column A2", [DOLLAR]),
        ("Land,Geld,Code,In yuan\nUSA,Dollar,USD,7.1027", f"{CNY} --on 2024-03-01", [DOLLAR]),
        ("汇率表\n币种,汇率\nUSD,7.1027\n注：仅供参考", f"{CNY} --on 2024-03", [DOLLAR + MARCH]),
        ("USD,100JPY\n7.1027,4.78", f"{CNY} --on 2024-03-01", [YEN, DOLLAR]),
        (
            "1.3.2024\nměna|množství|kód|kurz\ndolar|1|USD|7,1027\njen|100|JPY|4,78",
            f"{CNY} --on 2024-03-01",
            [YEN, DOLLAR],
        ),
        ("data;1USD;100JPY;nr\n;dolar;jen;\n20240301;7,1027;4,78;43\nliczba;1;100;", CNY, [YEN, DOLLAR]),
        *(
            (f"DATE,SERIES\n2024-02-29,{gap}\n2024-03-01,7.1027", f"{CNY} --base USD", [DOLLAR])
            for gap in (".", "ND", "", "NaN")
        ),
        ("幣別,匯率,即期\nUSD,買入,7.1027\nKRW,買入,0.00000", f"{CNY} --on 2024-03-01", [DOLLAR]),
        ("Currency:,EUR,CNY\nTime Period,EU,CH\n2024-03-01,ND,7.1027", f"{CNY} --base USD --rate-column C", [DOLLAR]),
        ("Period:,March\nCurrency,Rate\nUSD,7.1027", f"{CNY} --on 2024-03-01", [DOLLAR]),
        ("Currency,In yuan,Start date,End date\nJPY,ND,2024-03-01,\nUSD,7.1027E+00,2024-03-01,", CNY, [DOLLAR]),
        ("Year,GBP/HKD\n2025,10.2566", "", ["2025-01-01,GBP,HKD,10.2566,2025-12-31"]),
        ("Date,GBP/HKD\n2025-01-02,10.4", "", ["2025-01-02,GBP,HKD,10.4"]),
        ("Date,USD,JPY\n2024-02-29,.,ND\n2024-03-01,7.1027,nd", CNY, [DOLLAR]),
        ("Date,Currency,Rate\n2024-03-01,JPY,ND\n2024-03-01,USD,7.1027", CNY, [DOLLAR]),
        *(
            (f"{header},USD\n{month},7.1027", CNY, [DOLLAR + MARCH])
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
        ("日期,USD\n2024.1,7.1", CNY, "a month like 2024-03"),
        ("Country,Currency code,Per pound\nUSA,USD,1.25", "--base GBP", "Pass --on"),
        ("DATE,SERIES\n2024-02-29,seven\n2024-03-01,7.1", f"{CNY} --base USD", "row 2: The rate 'seven'"),
        ("Currency,Rate\nUSD,7.1", f"{CNY} --on soon", "--on 'soon' is not"),
        ("Currency,Rate\nUSD,7.1", f"{CNY} --on 2024-04..2024-03", "Swap the two"),
        ("Date,A1,A2,Rate\n2024-03-01,HKD,USD,7.1", CNY, "Pass one of them as --currency-column"),
        ("Date,Ours,Rate\n2024-03-01,美元,7.1", CNY, "Pass --currency-column"),
        ("Date,Expiry,USD\n2024-03-01,2024-02-29,7.1", CNY, "expires on 2024-02-29, before"),
        ("Date,Expiry,Valid to,USD\n2024-03-01,2024-03-05,2024-03-09,7.1", CNY, "--expiry-column"),
        ("Date,Expiry,USD\n2024-03-01,2024-03-05,7.1\n2024-03-01,,7.1", CNY, "7.1 (to 2024-03-05) that day"),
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


@pytest.mark.parametrize("case", TABLE_CASES, ids=lambda case: case["file"])
def test_a_table_in_a_publishers_layout_gives_the_right_figure(case):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in case["arguments"].items()]
    done = CliRunner().invoke(main, ["tables", "add", "z", str(CASES / case["file"]), *flags])
    assert (done.exit_code, done.stderr) == (0, "")
    assert str(cambist.convert(**case["convert"], source="table:z").result) == case["expect"]["result"]


def test_a_gap_is_reported_where_the_row_is_one_currencys_rate():
    assert "'n/a' are left out" in add("Date,Currency,Rate\n2024-03-01,JPY,N/A\n2024-03-01,USD,7.1", CNY).stderr
    assert add("Date,JPY,USD\n2024-03-01,N/A,7.1", f"{CNY} --force").stderr == ""


def test_a_likely_choice_is_reported():
    warnings = add("Date,Pair,Rate,Closing rate\n01.03.2024,USD/CNY,7.1027,7.2").stderr
    assert ("--rate-column" in warnings, "day first" in warnings, stored()) == (True, True, [DOLLAR])
