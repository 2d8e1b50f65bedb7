"""Seeded data: twelve monthly exports whose columns drift in order, presence and type, and a customer list."""

from pathlib import Path

import numpy as np
import polars as pl

MONTHS = 12
CITIES = ["Boston", "Denver", "Portland, OR", "San Francisco", "São Paulo", "Zürich", "Newcastle upon Tyne", "Oslo"]
STATES = ["placed", "paid", "shipped", "returned"]


def month_files(folder: Path) -> list[Path]:
    return [folder / f"orders_{month:02}.csv" for month in range(1, MONTHS + 1)]


def padded(numbers: np.ndarray, width: int) -> pl.Series:
    return pl.Series(numbers).cast(pl.String).str.zfill(width)


def pick(random: np.random.Generator, choices: list[str], rows: int) -> pl.Series:
    return pl.Series(choices).gather(random.integers(0, len(choices), rows))


def orders(random: np.random.Generator, month: int, rows: int, customers: int) -> pl.DataFrame:
    first = month * rows
    # One order in twenty was exported before, and one in fifty is from a customer who is not listed.
    ids = np.where(random.random(rows) < 0.05, random.integers(0, first + 1, rows), first + np.arange(rows))
    cents = random.integers(100, 250_000, rows)
    whole = pl.Series(cents // 100).cast(pl.String)
    columns = {
        "order_id": pl.Series(10_000_000 + ids),
        "customer_id": pl.Series(random.integers(1, customers * 51 // 50 + 1, rows)),
        "date": f"2026-{month + 1:02}-" + padded(random.integers(1, 29, rows), 2),
        "zip": padded(random.integers(1_000, 99_999, rows), 5),
        "city": pick(random, CITIES, rows),
        "sku": "SKU-" + padded(random.integers(0, 50_000, rows), 6),
        "units": pl.Series(random.integers(1, 40, rows)),
        "amount": whole if month % 4 == 0 else whole + "." + padded(cents % 100, 2),
        "state": pick(random, STATES, rows),
    }
    if month >= 6:
        columns["coupon"] = pick(random, ["", "", "", "SPRING10", "VIP"], rows).replace("", None)
    if month % 5 == 3:
        del columns["state"]
    names = list(columns)
    return pl.DataFrame(
        {name: columns[name] for name in (names if month == 0 else map(str, random.permutation(names)))}
    )


def generate(folder: Path, rows: int) -> None:
    """Writes the files, unless a finished set is there already."""
    finished = folder / "finished"
    if finished.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(2026)
    customers = rows // 10
    for month, path in enumerate(month_files(folder)):
        orders(random, month, rows // MONTHS, customers).write_csv(path)
    ids = random.permutation(customers) + 1
    segments = pick(random, ["retail", "trade", "online"], customers)
    pl.DataFrame({"customer_id": ids, "company": "Company " + padded(ids, 7), "segment": segments}).write_csv(
        folder / "customers.csv"
    )
    finished.touch()
