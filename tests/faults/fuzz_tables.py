"""The fuzz target for tables: damaged CSV files and workbooks, valued offline."""

import io
import json
import os
import zipfile
from contextlib import suppress
from datetime import date, time
from functools import cache
from pathlib import Path

import xlsxwriter
from faults.mutations import damaged

import cambist
from cambist.model.arguments import RateOptions
from cambist.questions.rate_tables.reader import read_rates

_TEXTS = [
    ("Date,Amount,Currency\n2024-03-05,1250.50,USD\n2024-03-09,-3,JPY\n2024-04-01,(7.5),GBP\nTotal,1240,\n", "utf-8"),
    ('Konto\n\nBuchungstag;Betrag;Währung\r\n05.03.2024;"1.250,50";CHF\r\n13.03.24;7,5-;EUR\r\n', "cp1252"),
    ("交易时间,收/支,金额(元),备注\n2024/3/5 14:30,支出,¥12.50,午饭\n2024/3/6 9:00,收入,¥3万,工资\n", "gb18030"),
    ("日期\t支出\t存入\t幣別\n113/03/05\t1,200\t\t美元\n113/03/06\t\t300\t日圓\n", "utf-16"),
    ('sep=,\nUTC_Time,Coin,Change,Note\n2024-03-05 14:30:00,BTC,1e-8,"a\nb"\n1709649000,MNT,5,=1+1\n', "utf-8-sig"),
    ("Date,Debit,Credit,Currency,Time zone\n03/04/2024,$5,,USD,PST\n03/14/2024,,12 CR,CAD,+08:00\n", "utf-8"),
    ("2024-03-05|12.5 USD\n2024-03-06|€7\n", "utf-8"),
    ("date,base,quote,rate\n2024-03-05,USD,CNY,7.1\n2024-03-06,EUR,USD,1.09\n", "utf-8"),
    ("日期;USD/CNY;100JPY/CNY;欧元\n2024-03;7,1;4,72;N/A\n2024-04;7,09;-;0,92\n", "utf-8"),
]
_FILES = [text.encode(encoding) for text, encoding in _TEXTS]
_WORDS = [*',;|\t"\n\r()-.$€%', "Total", "Amount", "Date", "Currency", "DEM", "BTC", "2024-02-30", "45356", "N/A"]
_XML_WORDS = [' t="s"', ' t="b"', ' t="e"', ' t="d"', ' s="1"', ' r="XFD1048576"', "<c><v>1</v></c>", "<row>", "NaN"]
_OPTIONS = [{}] * 6 + [{"base": "USD"}, {"on": "2024-03-05"}, {"date_order": "dmy"}, {"decimal_mark": ","}]
_OPTIONS += [{"method": "month_average"}, {"method": "month_end"}, {"amount_column": "B"}, {"sheet": "1"}]


@cache
def _workbook_parts():
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        rows = [["Date", "Amount", "Currency", "Time"], [date(2024, 3, 5), 1250.5, "USD", time(14)], [45357, 3, "JPY"]]
        for number, row in enumerate([*rows, ["Total", "=SUM(B2:B3)", True]]):
            sheet.write_row(number, 0, row)
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist() if "docProps" not in name}


def _workbook(random):
    parts = dict(_workbook_parts())
    name = random.choice([*parts, *["xl/worksheets/sheet1.xml"] * 12, "xl/sharedStrings.xml", None])
    if name:
        parts[name] = damaged(random, parts[name], words=_XML_WORDS)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for each, content in parts.items():
            archive.writestr(zipfile.ZipInfo(each), content, zipfile.ZIP_DEFLATED)
    return file.getvalue() if name else damaged(random, file.getvalue())


def tables(random):
    content = _workbook(random) if random.random() < 0.3 else damaged(random, random.choice(_FILES), _FILES, _WORDS)
    options = random.choice(_OPTIONS) | random.choice(_OPTIONS)
    output = random.choice([None, None, "valued.csv", "valued.xlsx"])
    yield content, options, output
    with suppress(cambist.CambistError):
        rates = read_rates(io.BytesIO(content), RateOptions(base=options.get("base")), date(2026, 1, 1))
        assert all(rate.rate > 0 and rate.base != rate.quote for rate in rates)
    path = output and Path(os.environ["CAMBIST_HOME"], output)
    with suppress(cambist.CambistError):
        answer = cambist.value_file(quote="EUR", text=content, output=path, overwrite=True, **options)
        json.dumps([answer.to_dict(), str(answer)], ensure_ascii=False).encode()
        assert answer.complete == (answer.priced == answer.rows) == (not answer.unpriced)
