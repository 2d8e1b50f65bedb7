"""One month's file, written to a database server and read back, beside that server's own bulk loader."""

import os
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl
from data import month_files
from timing import race

SERVERS = ["postgres", "mariadb"]


def by_hand(kind: str, url: str, plain: Path, back: Path) -> tuple[list[str], str, str]:
    """The client, a statement that fills the table from `plain`, and one that writes it to `back`."""
    if kind == "postgres":
        fill = f"BEGIN; DELETE FROM orders; \\copy orders FROM '{plain}' CSV HEADER\nCOMMIT;"
        return ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", url], fill, f"\\copy orders TO '{back}' CSV HEADER"
    at = urlsplit(url)
    client = ["mariadb", "-Bq", "--local-infile", f"-h{at.hostname}", f"-P{at.port}", f"-u{at.username}"]
    load = f"LOAD DATA LOCAL INFILE '{plain}' INTO TABLE orders FIELDS TERMINATED BY ',' ENCLOSED BY '\"'"
    fill = f"BEGIN; DELETE FROM orders; {load} IGNORE 1 LINES; COMMIT;"
    return [*client, f"-p{at.password}", at.path[1:]], fill, "SELECT * FROM orders;"


def measure_server(kind: str, rowloom: Path, folder: Path, rounds: int) -> str:
    url = os.environ.get(f"ROWLOOM_TEST_{kind.upper()}")
    if not url:
        return f"| {kind} | skipped: no server | | |"
    plain, ours, theirs = folder / "month.csv", folder / "ours.csv", folder / "theirs.csv"
    pl.read_csv(month_files(folder)[0], infer_schema=False).write_csv(plain)
    client, fill, dump = by_hand(kind, url, plain, theirs)
    if kind == "mariadb":
        subprocess.run(client, input=b"CREATE DATABASE IF NOT EXISTS benchmark", check=True)
        url = url.rpartition("/")[0] + "/benchmark"
        client[-1] = "benchmark"
    os.environ["ROWLOOM_CONNECTION_DB"] = url

    def ask(sql: str) -> None:
        with theirs.open("wb") as out:
            subprocess.run(client, input=sql.encode(), stdout=out, check=True)

    def copying(source: tuple[str, object], target: tuple[str, object]) -> object:
        nodes = [{"id": kind, "type": kind, "config": config} for kind, config in (source, target)]
        return {"version": 1, "nodes": nodes, "edges": [{"from": source[0], "to": target[0]}]}

    table = {"connection": "db", "table": "orders"}
    write = copying(("source", {"path": plain.name}), ("database_output", table))
    read = copying(("database_source", table), ("output", {"path": ours.name}))

    def empty() -> None:
        ask("TRUNCATE TABLE orders;")

    ask("DROP TABLE IF EXISTS orders;")
    rows = [
        race(f"write {kind}", rowloom, write, ours, lambda: ask(fill), theirs, rounds, before_each=empty),
        race(f"read {kind}", rowloom, read, ours, lambda: ask(dump), theirs, rounds),
    ]
    # A table with no key has no order of its own.
    if sorted(ours.read_bytes().splitlines()) != sorted(plain.read_bytes().splitlines()):
        raise SystemExit(f"{ours} and {plain} differ")
    return "\n".join(rows)
