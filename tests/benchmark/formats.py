"""One month's file, written in another format and read back. Each side reads what the other wrote."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from data import month_files
from timing import race, require_same


@dataclass
class Format:
    write: Callable[[pl.LazyFrame, Path], object]
    read: Callable[[Path], pl.LazyFrame]
    most_rows: int | None = None


def write_sqlite(rows: pl.LazyFrame, path: Path) -> None:
    table = rows.with_columns(pl.col("date").cast(pl.String)).collect()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE orders ({', '.join(table.columns)})")
        database.executemany(f"INSERT INTO orders VALUES ({', '.join('?' * table.width)})", table.iter_rows())


def read_sqlite(path: Path) -> pl.LazyFrame:
    with closing(sqlite3.connect(path)) as database:
        return pl.read_database("SELECT * FROM orders", database).lazy()


FORMATS = {
    "parquet": Format(pl.LazyFrame.sink_parquet, pl.scan_parquet),
    "arrow": Format(pl.LazyFrame.sink_ipc, pl.scan_ipc),
    "jsonl": Format(pl.LazyFrame.sink_ndjson, pl.scan_ndjson),
    "json": Format(lambda rows, path: rows.collect().write_json(path), lambda path: pl.read_json(path).lazy()),
    "csv.gz": Format(
        lambda rows, path: rows.sink_csv(path, compression="gzip", compression_level=3),
        lambda path: pl.scan_csv(path, schema_overrides={"zip": pl.String()}),
    ),
    "xlsx": Format(
        lambda rows, path: rows.collect().write_excel(path), lambda path: pl.read_excel(path).lazy(), 50_000
    ),
    "sqlite": Format(write_sqlite, read_sqlite),
}


def copying(source: Path, target: Path) -> object:
    nodes = [
        {"id": "read", "type": "source", "config": {"path": source.name}},
        {"id": "write", "type": "output", "config": {"path": target.name, "table": "orders"}},
    ]
    return {"version": 1, "nodes": nodes, "edges": [{"from": "read", "to": "write"}]}


def measure_format(name: str, rowloom: Path, folder: Path, rounds: int) -> str:
    kind, plain = FORMATS[name], folder / "month.csv"
    pl.read_csv(month_files(folder)[0], infer_schema=False).slice(0, kind.most_rows).write_csv(plain)
    ours, theirs, ours_back, theirs_back = (
        folder / f"{side}.{end}" for end in (name, "csv") for side in ("ours", "theirs")
    )

    def write() -> None:
        kind.write(pl.scan_csv(plain, schema_overrides={"zip": pl.String(), "date": pl.Date()}), theirs)

    def read() -> None:
        kind.read(ours).sink_csv(theirs_back)

    rows = [
        race(f"write {name}", rowloom, copying(plain, ours), ours, write, theirs, rounds),
        race(f"read {name}", rowloom, copying(theirs, ours_back), ours_back, read, theirs_back, rounds),
    ]
    require_same(ours_back, plain)
    require_same(theirs_back, plain)
    return "\n".join(rows)
