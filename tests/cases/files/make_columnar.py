"""Makes the Arrow and Parquet files of columnar.cases. Needs pyarrow, pandas, polars and duckdb."""

import datetime
import struct
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent


def write_arrow(name, columns, writer=pa.ipc.new_file, **options):
    table = pa.table(columns)
    with writer(HERE / name, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as file:
        file.write_table(table)


def write_both(name, columns):
    write_arrow(f"{name}.arrow", columns)
    pq.write_table(pa.table(columns), HERE / f"{name}.parquet", write_statistics=False)


def listed(*arrays):
    """A list of one struct, and a null."""
    items = pa.StructArray.from_arrays(arrays, names=list("abcdef"[: len(arrays)]))
    return pa.ListArray.from_arrays([0, 1, 1], items, mask=pa.array([False, True]))


class Celsius(pa.ExtensionType):
    def __init__(self):
        super().__init__(pa.int16(), "example.celsius")

    def __arrow_ext_serialize__(self):
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, storage, serialized):
        return cls()


money = [pa.array([Decimal("19.99"), None], kind(9, 2)) for kind in (pa.decimal32, pa.decimal64, pa.decimal256)]
huge = pa.array([Decimal(f"-{'9' * 40}.5"), Decimal("0.5")], pa.decimal256(76, 1))
write_both("decimals", {"d32": money[0], "d64": money[1], "d256": money[2], "huge": huge, "all": listed(*money, huge)})

wait = pa.array([1500, None], pa.duration("ms"))
uid = pa.array([uuid.UUID(int=255).bytes, None], pa.uuid())
flag = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([7, 0], pa.int8()))
month = pa.array(pd.PeriodIndex(["2026-03", None], freq="M").array)
write_both(
    "meanings",
    {
        "id": uid,
        "flag": flag,
        "doc": pa.array(['{"a":1}', None], pa.json_()),
        "heat": pa.ExtensionArray.from_storage(Celsius(), pa.array([21, None], pa.int16())),
        "job": pa.StructArray.from_arrays([wait, uid, month], names=["wait", "id", "month"]),
        "all": listed(wait, uid, flag, month),
        "waits": pa.array([[("x", 90)], []], pa.map_(pa.string(), pa.duration("s"))),
        "kinds": pa.array([["a", None, "a"], None], pa.list_(pa.dictionary(pa.int8(), pa.string()))),
    },
)

frequencies = ["Y", "Q-MAR", "M", "W-WED", "D", "h"]
periods = {name: pd.PeriodIndex(["2026-03-04 13:00", "1969-12-30"], freq=name) for name in frequencies}
pd.DataFrame(periods).to_parquet(HERE / "periods.parquet", index=False, write_statistics=False)

words = pa.array(["short", "longer than twelve bytes", None], pa.string_view())
choices = [pa.array([1]), pa.array(["one", None])]
write_arrow(
    "layouts.arrow",
    {
        "words": words,
        "runs": pa.RunEndEncodedArray.from_arrays([2, 3], pa.array([Decimal("1.50"), None])),
        "views": pa.ListViewArray.from_arrays([2, 0, 1], [1, 3, 0], [1, 2, 3]),
        "either": pa.UnionArray.from_dense(pa.array([1, 0, 1], pa.int8()), pa.array([0, 0, 1], pa.int32()), choices),
        "gap": pa.array([(1, -2, 3), None, (0, 0, 0)], pa.month_day_nano_interval()),
        "hundreds": pa.array([Decimal(1200), None, Decimal(0)], pa.decimal128(5, -2)),
        "noon": pa.array([43_200_000, 0, None]).view(pa.date64()),
        "far": pa.array([10**13, -(10**11), None], pa.timestamp("s")),
    },
    compression="zstd",
)

batches = [pa.record_batch({"kind": pa.array(kinds).dictionary_encode()}) for kinds in (["a", "b"], ["c"])]
with pa.ipc.new_stream(HERE / "stream.arrows", batches[0].schema) as stream:
    for batch in batches:
        stream.write_batch(batch)
whole = (HERE / "stream.arrows").read_bytes()
(HERE / "cut.arrows").write_bytes(whole[:-12])
(HERE / "twice.arrows").write_bytes(whole * 2)

wide = pl.DataFrame(
    [
        pl.Series("small", [-1, None], pl.Int128),
        pl.Series("large", [10**30, 1], pl.Int128),
        pl.Series("list", [[2**128 - 1], None], pl.List(pl.UInt128)),
    ]
)
wide.write_ipc(HERE / "polars.arrow")
wide.write_parquet(HERE / "polars.parquet")

duckdb.sql("""
    select doc, [interval '14 months 3 days 1.5 seconds'] as gaps
    from (values ({'n': 1, 'tags': ['a']}::variant), ({'n': 'two', 'price': 19.99}::variant), ('text'::variant), (null)) t(doc)
""").write_parquet(str(HERE / "variant.parquet"))

early = pa.array([[datetime.datetime(1600, 1, 1)], None], pa.list_(pa.timestamp("us")))
fine = pa.array([[1], None], pa.list_(pa.timestamp("ns")))
hive = pa.table({"early": early, "fine": fine})
pq.write_table(hive, HERE / "hive_lists.parquet", use_deprecated_int96_timestamps=True, store_schema=False)

ends = duckdb.sql("select * from (values (1, 'infinity'::date), (2, date '2026-03-04')) t(n, until)")
ends.write_parquet(str(HERE / "endless.parquet"))

damaged = HERE / "damaged.parquet"
plain = {"compression": "none", "use_dictionary": False, "write_statistics": False, "store_schema": False}
pq.write_table(pa.table({"name": ["Oslo"]}), damaged, write_page_checksum=True, **plain)
damaged.write_bytes(damaged.read_bytes().replace(b"Oslo", b"Osla"))


def write_legacy_lists():
    """No writer of today makes these. Their pages are those of modern lists, so only the footer is replaced."""

    def list_of(item):
        return pa.list_(pa.field("element", item, nullable=False))

    numbers, path = list_of(pa.int32()), HERE / "legacy.parquet"
    schema = pa.schema([pa.field("bare", numbers, nullable=False), ("avro", numbers), ("grid", list_of(numbers))])
    pq.write_table(pa.table([[[1, 2], []], [[3], None], [[[4, 5], [6]], []]], schema), path, **plain)

    # In Thrift's compact form, a byte names each field and its type, and a number is doubled.
    def text(name):
        return bytes([len(name)]) + name.encode()

    def group(name, repetition):
        return bytes([0x35, 2 * repetition, 0x18]) + text(name) + b"\x15\x02\x15\x06\x00"

    def repeated_int32(name):
        return b"\x15\x02\x25\x04\x18" + text(name) + b"\x00"

    optional, repeated = 1, 2
    nodes = [b"\x48" + text("schema") + b"\x15\x06\x00", repeated_int32("bare")]
    nodes += [group("avro", optional), repeated_int32("array")]
    nodes += [group("grid", optional), group("array", repeated), repeated_int32("array")]
    old = path.read_bytes()
    start = len(old) - 8 - struct.unpack("<I", old[-8:-4])[0]
    after_schema = old[old.rindex(b"element\x00") + 8 : -8]
    footer = old[start : start + 3] + bytes([len(nodes) << 4 | 12]) + b"".join(nodes) + after_schema
    for name, depth, inner in (("bare", 1, []), ("avro", 1, ["array"]), ("grid", 2, ["array", "array"])):
        modern, legacy = (
            bytes([len(names) << 4 | 8]) + b"".join(map(text, names))
            for names in ([name, *["list", "element"] * depth], [name, *inner])
        )
        footer = footer.replace(modern, legacy)
    path.write_bytes(old[:start] + footer + struct.pack("<I", len(footer)) + b"PAR1")


write_legacy_lists()
