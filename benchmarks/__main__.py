"""`make bench`: every row beside its baseline. docs/reference/performance.md has the methods."""

import argparse
import json
import logging
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from arenactl.logs import log_json
from benchmarks import commands, downloads, fairness, full_cache, latency, live, relay, results, throughput
from benchmarks.rows import MissingPeerError

GROUPS = {
    "start": commands.starting,
    "compare": commands.comparing,
    "keep-alive": commands.keeping_alive,
    "atari": commands.arcade,
    "relay": relay.rows,
    "fairness": fairness.rows,
    "downloads": downloads.rows,
    "full-cache": full_cache.rows,
    "results": results.rows,
    "live": live.rows,
    "latency": latency.rows,
    "throughput": throughput.against_bare_jobs,
    "scale": throughput.at_scale,
    "queue": throughput.with_a_long_queue,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"Any of {', '.join(GROUPS)}. By default, all.")
    chosen = parser.parse_args().groups or list(GROUPS)
    if unknown := set(chosen) - GROUPS.keys():
        parser.error(f"There is no group {unknown.pop()}.")
    log_json(logging.WARNING)
    figures: list[dict[str, object]] = []
    for group in chosen:
        with TemporaryDirectory(prefix="arena-bench-") as folder:
            try:
                for row in GROUPS[group](Path(folder)):
                    print(row, flush=True)
                    figures.append(row.to_wire())
            except MissingPeerError as error:
                print(f"{group:34} NOT MEASURED: {error}", flush=True)
                figures.append({"name": group, "ratio": None, "target": None, "met": False})
    if file := os.environ.get("BENCH_JSON"):
        Path(file).write_text(json.dumps(figures, indent=2) + "\n")
    # A missed ratio is a finding. A row that could not be measured is a failure.
    sys.exit(any(figure["ratio"] is None for figure in figures))


if __name__ == "__main__":
    main()
