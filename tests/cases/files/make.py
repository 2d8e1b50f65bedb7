"""Makes the binary files that cases copy, mostly with other projects' writers.

Needs pyarrow, duckdb, XlsxWriter, openpyxl and xlwt.
"""

import datetime
import decimal
import gzip
import sqlite3
import struct
import zipfile
from pathlib import Path

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import xlsxwriter
import xlwt

HERE = Path(__file__).parent

columns = {
    "i8": pa.array([-7, None], pa.int8()),
    "u64": pa.array([2**64 - 1, 1], pa.uint64()),
    "f32": pa.array([0.1, None], pa.float32()),
    "seconds": pa.array([datetime.time(13, 5), datetime.time(0, 0, 5)], pa.time32("s")),
    "zoned": pa.array([0, None], pa.timestamp("ms", "+05:30")),
    "nanos": pa.array([1, 1000], pa.timestamp("ns")),
    "wait": pa.array([1500, None], pa.duration("ms")),
    "wide": pa.array([decimal.Decimal("1.5"), None], pa.decimal256(50, 2)),
    "wider": pa.array([decimal.Decimal("-1.5"), None], pa.decimal256(76, 38)),
    "kind": pa.array(["a", "b"]).dictionary_encode(),
    "bytes": pa.array([b"\xff\x00", None]),
    "point": pa.array([{"x": 1, "tags": ["a", None]}, None]),
}
pq.write_table(pa.table(columns), HERE / "pyarrow.parquet")

moments = pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(1600, 1, 1)], pa.timestamp("us"))
twins = pa.table([moments, pa.array([1, 2])], names=["x", "x"])
pq.write_table(twins, HERE / "hive.parquet", use_deprecated_int96_timestamps=True, store_schema=False)

duckdb.sql("""
    select '6ba7b810-9dad-11d1-80b4-00c04fd430c8'::uuid as id, '{"a":1}'::json as doc, interval '3 days 1.5 seconds' as gap,
        time '24:00:00' as midnight, 'infinity'::date as until, map {'k': 1} as pairs
""").write_parquet(str(HERE / "duckdb.parquet"))

layouts = {name: columns[name] for name in ("i8", "u64", "zoned", "kind", "bytes", "point")}
layouts["day"] = pa.array([datetime.date(2026, 3, 4), None], pa.date64())
layouts["pair"] = pa.array([["a", "b"], ["c", None]], pa.list_(pa.string(), 2))
pyarrow.feather.write_feather(pa.table(layouts), HERE / "pyarrow.feather", compression="lz4", chunksize=1)

(HERE / "two_members.csv.gz").write_bytes(b"".join(gzip.compress(part, mtime=0) for part in (b"a;b\n1;x\n", b"2;y\n")))

with xlsxwriter.Workbook(HERE / "report.xlsx", {"date_1904": True}) as book:
    day, moment, clock, hours = (
        book.add_format({"num_format": code}) for code in ("d/m/yy", "d/m/yy hh:mm", "hh:mm", "[h]:mm")
    )
    north, south, odd, _, german, hidden = map(book.add_worksheet, ("North", "South", "Odd", "Blank", "German", "Old"))
    north.write("B1", "Sales report")
    north.write_row("B3", ["zip", "amount", "day"])
    for row, cells in ((3, ["02101", 29.020000000000003]), (5, ["90210", "7.5"])):
        north.write_row(row, 1, cells)
        north.write_datetime(row, 3, datetime.date(2026, 3, row + 1), day)
    south.write_row("A1", ["amount", "zip"])
    south.write_row("A2", [1, "00501"])
    odd.write_row("A1", ["ratio", "code", "at", "time", "worked", "ok"])
    odd.write_column("A2", [1 / 3])
    odd.write_formula("A3", "=1/0", None, "#DIV/0!")
    odd.write_column("B2", [12, "A7"])
    odd.write_datetime("C2", datetime.datetime(2026, 3, 4, 11, 30), moment)
    odd.write_datetime("C3", datetime.date(2026, 3, 5), day)
    odd.write_column("D2", [0.5, 0], clock)
    odd.write_column("E2", [0.25, 1.5], hours)
    odd.write_column("F2", [True, False])
    german.write_row("A1", ["typed", "mixed"])
    german.write_row("A2", ["1.234,50", 1.234])
    german.write_row("A3", ["0,25", "1.234"])
    hidden.write_column("A1", ["zip", "01001"])
    hidden.hide()

with xlsxwriter.Workbook(HERE / "dashboard.xlsx") as book:
    summary, data, marked, listed = map(book.add_worksheet, ("Summary", "Data", "Marked", "Listed"))
    summary.write("A1", "total", book.add_format({"italic": True}))
    summary.write_formula("A2", "=SUM(Data!B:B)", book.add_format({"num_format": "#,##0.0"}), 3)
    chart = book.add_chart({"type": "column"})
    chart.add_series({"values": "=Data!$B$2:$B$9"})
    summary.insert_chart("C2", chart)
    data.write_row("A1", ["zip", "amount"])
    data.write_row("A2", ["90210", 3])
    marked.write("A1", "zip")
    marked.write("A2", "90210", book.add_format({"bg_color": "yellow"}))
    listed.add_table("A1:A2", {"data": [[1]]})

unsaved = openpyxl.Workbook()
for cells in (["n", "twice"], [2, "=A2*2"]):
    unsaved.active.append(cells)
unsaved.save(HERE / "uncalculated.xlsx")


def write_zip(name, parts):
    with zipfile.ZipFile(HERE / name, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in parts.items():
            archive.writestr(path, content, zipfile.ZIP_STORED if path == "mimetype" else None)


OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def link(name, kind, target):
    return f'<Relationship Id="{name}" Type="{OFFICE}/{kind}" Target="{target}"/>'


def links(*entries):
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(entries)}</Relationships>'


# One table in each kind of workbook, on a second sheet.
FORMATTED = {
    "zip": ("00000", [2494, 90210]),
    "plus4": ("00000\\-0000", [24940001, 902101234]),
    "long": ("00000", [12345, 90210]),
    "price": ("#,##0.00 USD", [1234.5, 2]),
    "rate": ("00", [1.5, 2.25]),
}
NUMBERS = list(zip(*(numbers for _, numbers in FORMATTED.values()), strict=True))

with xlsxwriter.Workbook(HERE / "formats.xlsx") as book:
    book.add_worksheet("Notes").write_column("A1", ["n", 1, 2])
    sheet = book.add_worksheet("Data")
    for column, (name, (code, numbers)) in enumerate(FORMATTED.items()):
        sheet.write_column(0, column, [name, *numbers], book.add_format({"num_format": code}))

book = xlwt.Workbook()
book.add_sheet("Notes").write(1, 0, 1)
sheet = book.add_sheet("Data")
for column, (name, (code, numbers)) in enumerate(FORMATTED.items()):
    for row, value in enumerate([name, *numbers]):
        sheet.write(row, column, value, xlwt.easyxf(num_format_str=code))
book.save(HERE / "formats.xls")


def record(kind, layout="", *values, texts=()):
    """One of xlsb, shorter than 128 bytes."""
    body = struct.pack(f"<{layout}", *values)
    body += b"".join(struct.pack("<I", len(text)) + text.encode("utf-16-le") for text in texts)
    return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body


def binary_sheet(rows):
    parts = [record(129), record(148, "4I", 0, 2, 0, 4), record(145)]
    for number, row in enumerate(rows):
        parts.append(record(0, "I13x", number))
        for column, value in enumerate(row):
            is_text = isinstance(value, str)
            parts.append(
                record(6, "2I", column, 0, texts=[value]) if is_text else record(5, "2Id", column, column + 1, value)
            )
    return b"".join([*parts, record(146), record(130)])


codes = [code for code, _ in FORMATTED.values()]
styles = [record(278), record(615, "I", 5), *(record(44, "H", 164 + n, texts=[code]) for n, code in enumerate(codes))]
styles += [record(616), record(626, "I", 1), record(47, "2H12x", 65535, 0), record(627), record(617, "I", 6)]
styles += [*(record(47, "2H12x", 0, n) for n in (0, *range(164, 169))), record(618), record(279)]
sheets = [record(156, "2I", 0, n, texts=[f"rId{n}", name]) for n, name in ((1, "Notes"), (2, "Data"))]
write_zip(
    "formats.xlsb",
    {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/></Types>',
        "_rels/.rels": links(link("rId1", "officeDocument", "xl/workbook.bin")),
        "xl/workbook.bin": b"".join([record(131), record(143), *sheets, record(144), record(132)]),
        "xl/_rels/workbook.bin.rels": links(
            *(link(f"rId{n}", "worksheet", f"worksheets/sheet{n}.bin") for n in (1, 2)),
            link("rId3", "styles", "styles.bin"),
        ),
        "xl/styles.bin": b"".join(styles),
        "xl/worksheets/sheet1.bin": binary_sheet([["n"], [1]]),
        "xl/worksheets/sheet2.bin": binary_sheet([FORMATTED, *NUMBERS]),
    },
)

ODF = "urn:oasis:names:tc:opendocument:xmlns"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
spaces = " ".join(f'xmlns:{name}="{ODF}:{name}:1.0"' for name in ("office", "style", "table", "text"))
dash = '<number:embedded-text number:position="4">-</number:embedded-text>'
styles = "".join(
    f'<number:number-style style:name="N{digits}"><number:number number:decimal-places="0" '
    f'number:min-integer-digits="{digits}">{dash if digits == 9 else ""}</number:number></number:number-style>'
    f'<style:style style:name="ce{digits}" style:family="table-cell" style:data-style-name="N{digits}"/>'
    for digits in (2, 5, 9)
)
# The first column's cells take their style from the column.
own_styles = ["", *(f' table:style-name="{name}"' for name in ("ce9", "ce5", "Default", "ce2"))]
rows = [
    "".join(f'<table:table-cell office:value-type="string"><text:p>{n}</text:p></table:table-cell>' for n in FORMATTED)
]
rows += [
    "".join(
        f'<table:table-cell{style} office:value-type="float" office:value="{n}"/>'
        for style, n in zip(own_styles, row, strict=True)
    )
    for row in NUMBERS
]
write_zip(
    "formats.ods",
    {
        "mimetype": ODS,
        "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{ODF}:manifest:1.0">'
        f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{ODS}"/>'
        '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/></manifest:manifest>',
        "content.xml": f'<office:document-content {spaces} xmlns:number="{ODF}:datastyle:1.0">'
        f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:spreadsheet>"
        '<table:table table:name="Notes"/><table:table table:name="Data">'
        '<table:table-column table:default-cell-style-name="ce5"/><table:table-column table:number-columns-repeated="4"/>'
        + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        + "</table:table></office:spreadsheet></office:body></office:document-content>",
    },
)

with xlsxwriter.Workbook(HERE / "doubts.xlsx") as book:
    formulas, dates, mixed = map(book.add_worksheet, ("Formulas", "Dates", "Mixed"))
    padded = book.add_format({"num_format": "00000"})
    mixed.write_row("A1", ["n", "zip"])
    mixed.write_column("A2", [1, 2])
    mixed.write("B2", 501, padded)
    mixed.write("B3", 7)
    formulas.write("E1", "zip")
    formulas.write("E2", 501, padded)
    formulas.write_formula("E3", "=E2+1", padded, 502)
    formulas.write_row("A1", ["n", "never", "supplied", "array"])
    for row, number in ((2, 3), (3, 0)):
        formulas.write_row(f"A{row}", [number, f"=A{row}+1"])
        formulas.write_formula(f"C{row}", f"=A{row}*2", None, number * 2)
    formulas.write_array_formula("D2:D3", "{=A2:A3+1}")
    dates.write_row("A1", ["pasted", "typed", "iso"])
    for column, (number, text) in enumerate(((4, "13/04/2026"), (25, "13/04/2026"), (4, "2026-04-13"))):
        dates.write_datetime(1, column, datetime.date(2026, 3, number), book.add_format({"num_format": "m/d/yy"}))
        dates.write(2, column, text)

with xlsxwriter.Workbook(HERE / "ledger.xlsx", {"date_1904": True}) as book:
    sheet = book.add_worksheet("Ledger")
    zip_code, money, day = (
        book.add_format({"num_format": code, "locked": False}) for code in ("00000", "#,##0.00 USD", "d/m/yy")
    )
    sheet.write_row("A1", ["id", "card", "amount", "day", "note"], book.add_format({"italic": True}))
    sheet.write_column("A2", [2494, 501, 90210], zip_code)
    sheet.write_column("B2", [1234567890123456, 2, 3])
    sheet.write_column("C2", [29.020000000000003, 5, 6, None], money)
    sheet.write_column("D2", [datetime.date(2026, 3, n) for n in (4, 5, 6)], day)
    sheet.write_rich_string("E2", "very ", book.add_format({"bold": True}), "late")
    sheet.write_column("E3", ["b", "c"])
    sheet.set_column("B:B", None, None, {"hidden": True})
    sheet.set_row(3, 30)
    sheet.set_tab_color("red")
    sheet.set_landscape()
    sheet.protect("secret")
    book.define_name("Amounts", "=Ledger!$C:$C")

with xlsxwriter.Workbook(HERE / "codes.xlsx") as book:
    stock, partly = map(book.add_worksheet, ("Stock", "Partly"))
    five, two = (book.add_format({"num_format": code}) for code in ("00000", "00"))
    stock.write_column("A1", ["sku", 2494, 0], five)
    stock.write_column("B1", ["n", 1, 0], two)
    partly.write_column("A1", ["sku", 2494], five)
    partly.write_column("A3", [90210, 90211])
    partly.write_column("B1", ["n", 1, 2, 3])

for name, has_notes in (("staff.xlsx", False), ("staff_and_notes.xlsx", True)):
    with xlsxwriter.Workbook(HERE / name) as book:
        sheet = book.add_worksheet("R&D's staff")
        sheet.write_column("A1", ["id", 1, 2, 3])
        sheet.write_column("B1", ["name", "Secret one", "Secret two", "Shared"])
        sheet.autofilter("A1:B4")
        sheet.print_area("A1:B4")
        sheet.set_column("C:XFD", None, None, {"hidden": True})
        for row in range(4, 8):
            sheet.set_row(row, None, None, {"hidden": True})
        book.define_name("Names", "='R&D''s staff'!$B:$B")
        if has_notes:
            notes = book.add_worksheet("Notes")
            notes.write_column("A1", ["note", "Shared"])
            notes.write_comment("A2", "Stays")
            notes.print_area("A1:B4")
        else:
            sheet.write_comment("A2", "Secret comment")

with xlsxwriter.Workbook(HERE / "analysis.xlsx") as book:
    data, arrays, pivot, share, checks = map(book.add_worksheet, ("Data", "Arrays", "Pivot", "Share", "Checks"))
    for row, cells in enumerate((["kind", "n"], ["a", 1], ["b", 2])):
        data.write_row(row, 0, cells)
    arrays.write_row("A1", ["typed", "twice"])
    arrays.write_column("A2", [7, 8])
    arrays.write_array_formula("B2:B3", "{=Data!B2:B3*2}", None, 2)
    arrays.write("B3", 4)
    for row, cells in enumerate((["kind", "Sum of n"], ["a", 1], ["b", 2])):
        pivot.write_row(row, 0, cells)
    share.write_column("A1", ["half"])
    share.write_formula("A2", "=Pivot!B2/2", None, 0.5)
    checks.write_column("A1", ["gap", "=1-1"])
with zipfile.ZipFile(HERE / "analysis.xlsx") as archive:
    parts = {name: archive.read(name).decode() for name in archive.namelist()}
cache, table = "pivotCache/pivotCacheDefinition1.xml", "pivotTables/pivotTable1.xml"
kinds = {cache: "pivotCacheDefinition", table: "pivotTable", "pivotCache/records1.xml": "pivotCacheRecords"}
types = "".join(
    f'<Override PartName="/xl/{path}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
    for path, kind in kinds.items()
)
for path, old, new in (
    # As a spreadsheet saves it, once it has calculated.
    ("xl/workbook.xml", ' fullCalcOnLoad="1"/>', '/><pivotCaches><pivotCache cacheId="1" r:id="p"/></pivotCaches>'),
    ("xl/_rels/workbook.xml.rels", "</Relationships>", link("p", "pivotCacheDefinition", cache) + "</Relationships>"),
    ("[Content_Types].xml", "</Types>", f"{types}</Types>"),
):
    parts[path] = parts[path].replace(old, new)
parts |= {
    "xl/worksheets/_rels/sheet3.xml.rels": links(link("t", "pivotTable", f"../{table}")),
    "xl/pivotTables/_rels/pivotTable1.xml.rels": links(link("c", "pivotCacheDefinition", f"../{cache}")),
    "xl/pivotCache/_rels/pivotCacheDefinition1.xml.rels": links(link("r", "pivotCacheRecords", "records1.xml")),
    f"xl/{cache}": f'<pivotCacheDefinition xmlns="{MAIN}" xmlns:r="{OFFICE}" r:id="r" recordCount="2">'
    '<cacheSource type="worksheet"><worksheetSource ref="A1:B3" sheet="Data"/></cacheSource><cacheFields count="2">'
    '<cacheField name="kind"><sharedItems count="2"><s v="a"/><s v="b"/></sharedItems></cacheField>'
    '<cacheField name="n"><sharedItems containsString="0" containsNumber="1"/></cacheField></cacheFields>'
    "</pivotCacheDefinition>",
    "xl/pivotCache/records1.xml": f'<pivotCacheRecords xmlns="{MAIN}" count="2">'
    '<r><x v="0"/><n v="1"/></r><r><x v="1"/><n v="2"/></r></pivotCacheRecords>',
    f"xl/{table}": f'<pivotTableDefinition xmlns="{MAIN}" name="Sums" cacheId="1" dataCaption="Values" colGrandTotals="0">'
    '<location ref="A1:B3" firstHeaderRow="1" firstDataRow="1" firstDataCol="1"/><pivotFields count="2">'
    '<pivotField axis="axisRow"><items count="3"><item x="0"/><item x="1"/><item t="default"/></items></pivotField>'
    '<pivotField dataField="1"/></pivotFields><rowFields count="1"><field x="0"/></rowFields>'
    '<dataFields count="1"><dataField name="Sum of n" fld="1"/></dataFields></pivotTableDefinition>',
}
write_zip("analysis.xlsx", parts)

(HERE / "shop.sqlite").unlink(missing_ok=True)
shop = sqlite3.connect(HERE / "shop.sqlite")
shop.executescript("""
    pragma page_size = 512;
    create table items (id integer primary key, name text not null on conflict ignore, price decimal(8,2), code int);
    create table sales (item references items on delete cascade, paid boolean, day date, note);
    create table changes (id);
    create trigger log after update on items begin insert into changes values (new.id); end;
    insert into items values (1, 'nut', 1.5, 7), (2, 'bolt', 3, 8);
    insert into sales values (1, 1, '2026-03-04', x'ff00'), (1, 0, null, 5);
""")
shop.close()
