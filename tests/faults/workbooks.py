"""Small workbooks that span very many cells, written by hand since no library would write them."""

import io
import struct
import zipfile
from pathlib import Path

from file_kit import workbook

# The ECB published 1.0849 USD for a euro that day.
TABLE = [["Date", "Amount", "Currency"], ["2024-03-05", 108.49, "USD"]]
_SHEET = "xl/worksheets/sheet1.xml"


def changed(content, name, change, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result := io.BytesIO(), "w", method) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return result.getvalue()


def xlsx_with(rows):
    """`TABLE`, and below it these rows of XML."""
    return changed(workbook(Sheet=TABLE), _SHEET, lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>"))


def stray(column, row):
    return b'<row r="%d"><c r="%b%d" t="inlineStr"><is><t>x</t></is></c></row>' % (row, column, row)


def unplaced(row, cells):
    """A row whose cells do not say where they are."""
    return b'<row r="%d">%b</row>' % (row, b"<c><v>1</v></c>" * cells)


def ods(rows, columns):
    """One cell, repeated over a rectangle."""
    names = (f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table"))
    content = (
        f'<office:document-content {" ".join(names)}><office:body><office:spreadsheet><table:table table:name="S">'
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell office:value-type="float" '
        f'office:value="1" table:number-columns-repeated="{columns}"/></table:table-row>'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    return result.getvalue()


def xls_with_far_cell():
    """A real XLS file, whose last cell of shared text is moved to the last cell of the sheet, IV65536."""
    content = next(Path(__file__).parents[1].rglob("20-old-xls.xls")).read_bytes()
    place = content.rindex(struct.pack("<HH", 0x00FD, 10)) + 4
    return content[:place] + struct.pack("<HH", 65535, 255) + content[place + 4 :]
