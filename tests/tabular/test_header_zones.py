"""A zone in a file's header is used, or else the answer says why not."""

import pytest
from standin import NOW

pytestmark = pytest.mark.anyio


async def valued(cambist, header, cell="2024-03-05 14:30", **options):
    answer = await cambist.value_file(text=f"{header},Amount,Coin\n{cell},1,BTC\n", quote="USD", **options)
    return answer.first_rows[0].rate_date, {warning.code: warning.message for warning in answer.warnings}


@pytest.mark.parametrize(
    ("header", "utc"),
    [
        *((header, "05:30") for header in ("Time_JST", "time jst", "JST_Time", "Date (Tokyo time)", "Time Asia/Tokyo")),
        *((header, "06:30") for header in ("日期(台北时间)", "交易時間（臺灣時間）", "北京时间")),
        ("Time (PST/PDT)", "22:30"),
        *((header, "14:30") for header in ("Est. Date", "Date et heure", "Date (posted)")),
    ],
)
async def test_rows_are_read_in_the_headers_zone(cambist, header, utc):
    assert await valued(cambist, header) == (f"2024-03-05T{utc}:00Z", {})


@pytest.mark.parametrize("header", ["Date (CST)", "Time_CST", "Date (local time)", "时间(当地时间)", "Date (XYT)"])
async def test_an_unclear_zone_is_named_until_timezone_settles_it(cambist, header):
    when, warnings = await valued(cambist, header)
    assert (when, list(warnings)) == ("2024-03-05T14:30:00Z", ["zone_ambiguous"])
    assert await valued(cambist, header, timezone="Asia/Shanghai") == ("2024-03-05T06:30:00Z", {})


@pytest.mark.parametrize(("header", "cell"), [("UTC_Time", "2024-03-05 14:30"), ("Time", "2024-03-05T14:30Z")])
async def test_a_files_zone_overrides_the_argument_and_says_so(cambist, header, cell):
    when, warnings = await valued(cambist, header, cell, timezone="Asia/Taipei")
    assert (when, list(warnings)) == ("2024-03-05T14:30:00Z", ["zone_overridden"])
    assert (await valued(cambist, header, cell, timezone="+00:00"))[1] == {}


async def test_today_with_a_time_is_today(cambist):
    assert (await valued(cambist, "Date", "today 00:30,1,BTC\n2024-03-05 10:00", timezone="UTC"))[
        0
    ] == f"{NOW.date()}T00:30:00Z"
