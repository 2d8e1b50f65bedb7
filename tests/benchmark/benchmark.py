"""Times Rowloom beside hand-written Python Polars, in turn, and checks that both write the same bytes."""

import argparse
import filecmp
import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
from data import generate
from jobs import JOBS, Job


def timed(work: Callable[[], object], output: Path, cache: Path | None = None) -> float:
    """Each side's own earlier files are removed just before it runs, and nothing is waiting to be written to disk."""
    output.unlink(missing_ok=True)
    if cache:
        shutil.rmtree(cache, ignore_errors=True)
    os.sync()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(name: str, job: Job, rowloom: Path, folder: Path, rounds: int) -> str:
    ours, theirs, cache, workflow = (folder / file for file in ("ours.csv", "theirs.csv", "cache", "job.json"))
    workflow.write_text(json.dumps(job.workflow(ours.name)))

    def run_rowloom() -> None:
        environment = os.environ | {"ROWLOOM_CACHE_DIR": str(cache)}
        subprocess.run([rowloom, "run", workflow], env=environment, check=True, capture_output=True)

    def run_polars() -> None:
        job.by_hand(folder).sink_csv(theirs, engine="streaming")

    times = []
    # The first round only warms the page cache, and is not counted.
    for _ in range(rounds + 1):
        times.append((timed(run_polars, theirs), timed(run_rowloom, ours, cache), timed(run_rowloom, ours)))
    if not filecmp.cmp(ours, theirs, shallow=False):
        raise SystemExit(f"{name}: {ours} and {theirs} differ")
    polars, first, again = (statistics.median(side) for side in zip(*times[1:], strict=True))
    return f"| {name} | {polars:.3f} | {first:.3f} ({polars / first:.2f}x) | {again:.3f} ({polars / again:.2f}x) |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rowloom", type=Path, required=True, help="an optimised binary")
    parser.add_argument("--folder", type=Path, required=True, help="where the generated data is kept")
    parser.add_argument("--rows", type=int, default=6_000_000)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--job", choices=JOBS, action="append", help="all of them, if not given")
    arguments = parser.parse_args()

    folder = arguments.folder.resolve() / f"rows-{arguments.rows}"
    generate(folder, arguments.rows)
    size = sum(path.stat().st_size for path in folder.glob("orders_*.csv")) / 1e6
    print(f"{arguments.rows:,} rows, {size:.0f} MB, {os.cpu_count()} cores. Seconds, median of {arguments.rounds}.\n")
    print(f"| Job | Polars {pl.__version__} | Rowloom, empty cache | Rowloom, again |\n|---|---|---|---|")
    for name in arguments.job or JOBS:
        print(measure(name, JOBS[name], arguments.rowloom.resolve(), folder, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
