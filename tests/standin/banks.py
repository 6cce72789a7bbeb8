"""The publishers of currency rates. Each handler returns a body, or a status and a body."""

import io
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Context
from zoneinfo import ZoneInfo

from standin.ecb_copy import COPY_END, CSV, ROWS

ECB_CODES = [code for code in ROWS[COPY_END] if code and code != "Date"]
FIVE_DIGITS = Context(prec=5)
EXCHANGERATE_HOST_KEY = "exchangerate-secret"


def days(first, last):
    return [first + timedelta(days=n) for n in range((last - first).days + 1)]


def last_due(request, zone, hour):
    local = request.now.astimezone(ZoneInfo(zone))
    return local.date() - timedelta(days=local.time() < time(hour))


def ecb(request):
    last = last_due(request, "Europe/Berlin", 16)
    name = request.path.removeprefix("/stats/eurofxref/eurofxref-")

    def published(first):
        table = {day: {c: request.world.fixing("ecb", c, day) for c in ECB_CODES} for day in days(first, last)}
        return [(day, rates) for day, rates in reversed(table.items()) if any(rates.values())]

    if name == "hist.zip":
        header, old = CSV.split("\n", 1)
        new = "".join(
            f"{day},{','.join(str(rate or 'N/A') for rate in rates.values())},\n"
            for day, rates in published(COPY_END + timedelta(days=1))
        )
        with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
            archive.writestr("eurofxref-hist.csv", f"{header}\n{new}{old}")
        return zipped.getvalue()
    cubes = "".join(
        f"<Cube time='{day}'>{''.join(f'<Cube currency={c!r} rate={str(r)!r}/>' for c, r in rates.items() if r)}</Cube>"
        for day, rates in published(last - timedelta(days=89))[: {"daily.xml": 1, "hist-90d.xml": None}[name]]
    )
    return (
        '<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01" '
        f'xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref"><Cube>{cubes}</Cube></gesmes:Envelope>'
    ).encode()


def cbc(request):
    last = last_due(request, "Asia/Taipei", 16)

    def closes(first, last):
        rates = ((day, request.world.fixing("cbc", "TWD", day)) for day in days(first, last))
        return [(f"{day:%Y%m%d}", str(rate)) for day, rate in rates if rate]

    if request.path == "/api/OpenData/FTDOpenData_Day":
        return [{"日期": day, "NTD_USD": rate} for day, rate in closes(date(2008, 1, 2), last)]
    assert (request.path, request.query) == ("/API/DataAPI/Get", {"FileName": "BP01D01"})
    rows = [[day, "-", rate] for day, rate in closes(date(1993, 1, 5), last.replace(day=1) - timedelta(days=1))]
    return {"data": {"structure": {"Table1": [{"data": "日圓JPY/USD"}, {"data": "新台幣NTD/USD"}]}, "dataSets": rows}}


def cfets(request):
    assert (request.method, request.path) == ("POST", "/ags/ms/cm-u-bk-ccpr/CcprHisNew")
    query = request.query
    first, last = date.fromisoformat(query["startDate"]), date.fromisoformat(query["endDate"])
    size, page = int(query["pageSize"]), int(query["pageNum"])
    if size > 50:
        return 403, b"<html>Forbidden</html>"
    if (last - first).days >= 365:
        return {"head": {"rep_code": "200"}, "data": {"flagMessage": "只提供一年历史数据查询"}}
    labels = ["USD/CNY", "EUR/CNY", "100JPY/CNY", "CNY/KRW", "CNY/MOP"]

    def value(label, day):
        if ("cfets", label, day) in request.world.fixings:
            return request.world.fixings["cfets", label, day]
        base, quote = (request.world.fixing("cfets", side[-3:], day) for side in label.split("/"))
        if label == "CNY/MOP" and day.year < 2024:
            return "---"
        return str(FIVE_DIGITS.divide(quote * (100 if label[0] == "1" else 1), base))

    records = [
        {"date": str(day), "values": [value(label, day) for label in labels]}
        for day in reversed(days(max(first, date(2006, 1, 4)), min(last, last_due(request, "Asia/Shanghai", 10))))
        if request.world.fixing("cfets", "CNY", day)
    ]
    data = {"head": labels[::-1], "searchlist": labels, "pageTotal": -(-len(records) // size), "flagMessage": ""}
    return {"head": {"rep_code": "200"}, "data": data, "records": records[(page - 1) * size : page * size]}


def exchangerate_host(request):
    if (key := request.query.get("access_key")) != EXCHANGERATE_HOST_KEY:
        return {"success": False, "error": {"code": 101, "type": "invalid_access_key", "info": f"{key} is invalid"}}

    def quotes(day):
        rates = {code: request.world.fixing(request.source, code, day) for code in ("EUR", "CNY", "JPY", "TWD", "AED")}
        return {f"USD{code}": rate for code, rate in rates.items() if rate}

    reply = {"success": True, "source": "USD"}
    if request.path == "/live":
        return reply | {"timestamp": request.quoted_at, "quotes": quotes(request.now.date())}
    if request.path == "/timeframe":
        span = days(*(date.fromisoformat(request.query[name]) for name in ("start_date", "end_date")))
        if len(span) > 365:
            return {"success": False, "error": {"code": 505, "type": "time_frame_too_long"}}
        return reply | {"timeframe": True, "quotes": {str(day): quotes(day) for day in span}}
    assert request.path == "/historical"
    day = datetime.fromisoformat(request.query["date"]).date()
    return reply | {"historical": True, "date": str(day), "quotes": quotes(day)}
