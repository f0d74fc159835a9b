#!/usr/bin/env python3
"""Runs a Fermat search from k = 1, and holds its answer to a table of known factors.

    bench/fermat_search.py build/divvy TABLE --rows 30:221 --below 6e10

TABLE is a CSV with the columns m, k and n, for the primes k 2^n + 1 that divide 2^2^m + 1. Every
row of it that lies in the range must be found, and every factor that is found is recomputed here.
The ledger is kept and audited, and the same command resumes a search that was stopped.
"""

import argparse
import csv
import json
import subprocess
import sys
import time
from pathlib import Path

Factor = tuple[int, int, int]  # These are n, k and m.


def read_table(path: Path) -> set[Factor]:
    with path.open(newline="") as file:
        return {(int(row["n"]), int(row["k"]), int(row["m"])) for row in csv.DictReader(file)}


def recompute(entry: dict[str, str]) -> Factor:
    q, m = int(entry["factor"]), int(entry["number"].removeprefix("2^2^").removesuffix("+1"))
    if pow(2, 2**m, q) != q - 1:
        sys.exit(f"{q} does not divide {entry['number']}")
    n = ((q - 1) & (1 - q)).bit_length() - 1
    return n, q >> n, m


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("divvy", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--rows", default="30:221", help="the range of N (default: 30:221)")
    parser.add_argument("--below", required=True, help="the end of the range of k")
    parser.add_argument("--ledger", default="fermat.db", help="(default: fermat.db)")
    parser.add_argument("--device", default="auto", help="(default: auto)")
    given = parser.parse_args()
    table = read_table(given.table)

    began = time.monotonic()
    job = ["fermat", given.rows, "--k", f"1:{given.below}", "--ledger", given.ledger]
    output = subprocess.check_output([given.divvy, "run", *job, "--device", given.device, "--json"])
    seconds = time.monotonic() - began
    status = json.loads(output)
    subprocess.run([given.divvy, "audit", given.ledger], check=True)

    first, _, end = status["spec"]["exponents"][0].partition(":")
    rows = range(int(first), int(end or int(first) + 1))
    below = int(status["spec"]["k"].partition(":")[2])
    wanted = {(n, k, m) for n, k, m in table if n in rows and k < below}
    found = {recompute(entry) for entry in status["factors"]}
    for n, k, m in sorted(found):
        print(f"N = {n}, k = {k}, m = {m}{'' if (n, k, m) in table else ', not in the table'}")
    figures = "canary", "units_done", "units_rejected", "ringers_found"
    print(f"{status['title']}: {seconds:.1f} s,", ", ".join(f"{x} {status[x]}" for x in figures))
    print(f"{len(found)} factors, with {len(found & wanted)} of the table's {len(wanted)} in range")
    if wanted - found:
        sys.exit(f"missed, as (n, k, m): {sorted(wanted - found)}")


if __name__ == "__main__":
    main()
