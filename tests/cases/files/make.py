"""Makes the binary files that cases copy, with other projects' writers. Needs pyarrow and duckdb."""

import datetime
import decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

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
