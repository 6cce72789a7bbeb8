"""What holds for any input."""

import asyncio
import io
import zipfile
from contextlib import suppress
from datetime import date
from decimal import Decimal
from fractions import Fraction

import pytest
from file_kit import HEADER, at_ecb, rows_of, valued, workbook
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sums import product, rounded

from cambist import Cambist, CambistError
from cambist.export.delimited import csv_line, csv_lines
from cambist.parse.amounts import are_plain, plain_numbers
from cambist.tabular.amount_column import number_in, read_cell
from cambist.tabular.date_column import DateColumn
from cambist.valuation.files.row_rates import factor_of

WORDS = [
    *("Date", "Amount", "Currency", "Time", "TimeZone", "收/支", "Debit", "Credit", "Type", "Quantity", "Asset"),
    *("2024-03-05", "13/03/2024", "03/14/24", "2024-03-05 10:00", "25:00", "45356", "113/03/05", "0001-01-01", "CET"),
    *("1", "-1,5", "1,250", "1.250", "(2)", "€5", "$3", "5 CR", "1e5", "1e-70", "9" * 70, "²", "٣"),
    *("USD", "BTC", "MNT", "支出", "/", "Total", "", "", " ", '"', '"a,b"', "=1", "\0", "\r", "coin:", "\ud800"),
]
cells = st.one_of(st.sampled_from(WORDS), st.text(max_size=6))
options = st.fixed_dictionaries(
    {"quote": st.sampled_from(["EUR", "BTC"])},
    optional={
        "base": st.just("USD"),
        "on": st.just("2024-03-05"),
        "method": st.sampled_from(["month_end", "month_average"]),
        "amount_column": st.sampled_from("ABC"),
        "date_column": st.sampled_from("ABC"),
    },
)


@pytest.fixture
def ask():
    """Runs a call on one offline `Cambist`, from a test that is not async."""
    with asyncio.Runner() as runner:
        cambist = Cambist()
        yield lambda call: runner.run(call(cambist))
        runner.run(cambist.aclose())


@pytest.mark.heavy
@settings(max_examples=300)
@given(
    st.sampled_from(["", HEADER, "Date,Debit,Credit,Asset\n", "Date,Time,收/支,Amount\n"]),
    st.lists(st.lists(cells, max_size=5), max_size=6),
    options,
)
def test_fuzz_any_table_is_valued_or_refused(ask, header, rows, more):
    with suppress(CambistError):
        answer, written = ask(lambda cambist: valued(cambist, header + "\n".join(map(",".join, rows)), **more))
        left_out = {each.row - (answer.read.header_row or 0) - 1 for each in answer.left_out}
        if answer.read.header_row:
            assert answer.total == sum(Fraction(row[0] or 0) for n, row in enumerate(written) if n not in left_out)
        assert answer.rows == answer.priced + len(answer.unpriced)


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.dates(date(2000, 1, 1), date(2024, 12, 31)),
            st.decimals(-(10**6), 10**6, places=2),
            st.sampled_from(["USD", "JPY", "GBP"]),
        ),
        min_size=1,
        max_size=2,
    ),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y"]),
    st.sampled_from(["", "Statement of account\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
@pytest.mark.heavy
def test_a_sound_table_is_never_refused(ask, rows, marks, spelling, title, encoding):
    """The floor under the tests of any table, which would pass if every file were refused."""
    separator, mark = marks
    lines = [("Date", "Amount", "Currency")]
    lines += [(day.strftime(spelling), f"{amount:f}".replace(".", mark), code) for day, amount, code in rows]
    content = (title + "\n".join(map(separator.join, lines))).encode(encoding)
    answer = ask(lambda cambist: cambist.value_file(text=content, quote="EUR"))
    assert answer.total == sum(at_ecb(amount, code, "EUR", str(day)) for day, amount, code in rows)


@settings(max_examples=60)
@given(st.sampled_from([b"", b"\xff\xfe", b"PK\x03\x04", HEADER.encode()]), st.binary(max_size=200))
def test_fuzz_any_bytes_are_valued_or_refused(ask, start, rest):
    with suppress(CambistError):
        ask(lambda cambist: cambist.value_file(text=start + rest, quote="EUR"))


BOOK = workbook(Sheet=[["Date", "Amount", "Currency"], [date(2024, 3, 5), 1.5, "USD"], [date(2024, 3, 6), 2, "GBP"]])


@pytest.mark.heavy
@settings(max_examples=150)
@given(st.data())
def test_fuzz_a_damaged_workbook_is_valued_or_refused(ask, tmp_path, data):
    with zipfile.ZipFile(io.BytesIO(BOOK)) as whole, zipfile.ZipFile(damaged := io.BytesIO(), "w") as copy:
        victim = data.draw(st.sampled_from(["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/sharedStrings.xml"]))
        for name in whole.namelist():
            part = whole.read(name)
            if name == victim:
                at = data.draw(st.integers(0, len(part)))
                patch = data.draw(st.sampled_from([b"", b"9", b"99999999", b"e999", b"-", b"<", b'"', b"Z"]))
                part = part[:at] + patch + part[at + data.draw(st.integers(0, 3)) :]
            copy.writestr(name, part)
    with suppress(CambistError):
        ask(lambda c: c.value_file(text=damaged.getvalue(), quote="EUR", output=tmp_path / "o.xlsx", overwrite=True))


@settings(max_examples=300)
@given(st.one_of(st.text(max_size=30), st.text("0123456789-/.,:' eE+()TZ年月日€", max_size=24)))
def test_fuzz_any_cell_is_read_or_refused(cell):
    with suppress(CambistError):
        assert number_in(cell, read_cell(cell), None).is_finite()
    with suppress(CambistError):
        dates = DateColumn(date(2026, 1, 1), months=True)
        dates.decide([cell])
        assert dates.day(cell).year >= 1900


@given(
    st.decimals(-(10**12), 10**12, places=2),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ","), ("", ".")]),
    st.sampled_from(["-{}", "({})", "{}-", "-€{}", "{} DR", "−{} USD"]),
)
def test_an_amount_reads_back_in_any_spelling(amount, marks, negative):
    body = f"{abs(amount):,f}".translate(dict(zip(map(ord, ",."), marks, strict=True)))
    cell = negative.format(body) if amount < 0 else body
    assert number_in(cell, read_cell(cell), None) == amount


@given(
    st.lists(st.dates(date(2000, 1, 1), date(2025, 12, 31)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%y", "%m/%d/%y", "%y/%m/%d", "%d.%m.%Y", "%d %b %y", "%Y%m%d"]),
)
def test_a_column_of_dates_is_read_rightly_or_not_at_all(days, spelling):
    texts, dates = [day.strftime(spelling) for day in days], DateColumn(date(2026, 1, 1))
    try:
        dates.decide(texts)
    except CambistError as error:
        refusal = error.code
    else:
        refusal = None
        assert list(map(dates.day, texts)) == days
    assert refusal in (None, "ambiguous_date")


@given(st.integers(1, 10**9), st.integers(1, 10**9), st.integers(-(10**9), 10**9), st.integers(-1, 1))
def test_the_fast_factor_rounds_as_the_exact_rate_does(over, under, cents, nudge):
    # An amount that comes to exactly half a cent, or as near as it can.
    amount = Decimal((2 * cents + 1) * under * 5 + nudge).scaleb(-3)
    factor = factor_of(Fraction(2 * over + 1, under), len(amount.as_tuple().digits) + 2)
    assert rounded(product(amount, factor), 2) == rounded(product(amount, 2 * over + 1, over=[under]), 2)


@settings(max_examples=300)
@given(st.lists(st.text('a1.-+=@ ,"\n\r\t', max_size=4), min_size=1, max_size=4))
def test_writing_by_column_misses_no_cell_that_needs_care(column):
    lines = csv_lines([column, ["x"] * len(column)])
    assert lines == [csv_line([cell, "x"]) for cell in column]
    assert [row[0].removeprefix("'") for row in rows_of("\n".join(lines))] == column


@settings(max_examples=500)
@given(st.lists(st.from_regex(r"-?[0-9]{1,4}([.,][0-9]{2,4}){0,3}", fullmatch=True), min_size=1, max_size=2))
@example(["0.125"])
@pytest.mark.heavy
def test_a_column_of_plain_numbers_is_read_as_each_cell_alone_is(column):
    for mark in ".,":
        if are_plain(column, mark):
            assert list(plain_numbers(column, mark)) == [number_in(cell, read_cell(cell), mark) for cell in column]
