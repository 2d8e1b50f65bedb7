"""Each job twice: as a Rowloom workflow, and as an expert would write it in Python Polars."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from data import MONTHS, month_files

# The types that Polars would otherwise get wrong: it would drop the zeros of ZIP codes and make money a float.
TOLD = {"zip": pl.String(), "amount": pl.Decimal(18, 2)}

# An id, a type, settings, and what feeds each port.
Node = tuple[str, str, dict[str, object], dict[str, str]]


@dataclass
class Job:
    title: str
    # The last one's first port is written.
    nodes: list[Node]
    by_hand: Callable[[Path], pl.LazyFrame]

    def workflow(self, output: str) -> dict[str, object]:
        save: Node = ("save", "output", {"path": output}, {"in": self.nodes[-1][0]})
        nodes = [*self.nodes, save]
        return {
            "version": 1,
            "nodes": [{"id": name, "type": kind, "config": config} for name, kind, config, _ in nodes],
            "edges": [
                {"from": feed, "to": f"{name}.{port}"} for name, *_, feeds in nodes for port, feed in feeds.items()
            ],
        }


def source(path: Path) -> Node:
    return (path.stem, "source", {"path": path.name}, {})


def union(folder: Path) -> pl.LazyFrame:
    return pl.concat([pl.scan_csv(path, schema_overrides=TOLD) for path in month_files(folder)], how="diagonal")


def union_unique_join(folder: Path) -> pl.LazyFrame:
    once = union(folder).unique("order_id", keep="first", maintain_order=True)
    return once.join(pl.scan_csv(folder / "customers.csv"), on="customer_id", maintain_order="left")


UNION = Job(
    "Union of 12 files",
    [
        *map(source, month_files(Path())),
        ("all", "union", {"inputs": MONTHS}, {str(n + 1): path.stem for n, path in enumerate(month_files(Path()))}),
    ],
    union,
)

JOBS = {
    "union": UNION,
    "join": Job(
        "Union, Unique, Join",
        [
            *UNION.nodes,
            ("once", "unique", {"columns": ["order_id"]}, {"in": "all"}),
            source(Path("customers.csv")),
            (
                "both",
                "join",
                {"on": [{"left": "customer_id", "right": "customer_id"}]},
                {"left": "once", "right": "customers"},
            ),
        ],
        union_unique_join,
    ),
}
