#!/usr/bin/env python3
"""Loads a coordinator on loopback with simulated Mersenne workers, and stops by itself.

Every worker holds a lease and sends heartbeats as often as it is told to. First the workers report
100 results a second, and then as many as the coordinator will take.
"""

import argparse
import contextlib
import hashlib
import itertools
import os
import re
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from simulated import EXPONENT, FIRST_K, UNIT_K, Fleet, Network

TOKEN = os.urandom(16).hex()
WORKERS_PER_TOKEN, IN_FLIGHT = 10, 24
USUAL_HITS = 115


@contextlib.contextmanager
def serving(divvy: str, folder: Path, *options: str) -> Iterator[tuple[Network, int]]:
    log = folder / "log"
    with log.open("w") as file, subprocess.Popen(
        [divvy, "serve", "--listen", "127.0.0.1:0", *options],
        cwd=folder,
        env={"DIVVY_TOKEN": TOKEN},
        stderr=file,
    ) as server:
        try:
            while not (port := re.search(r"127\.0\.0\.1:(\d+)\n", log.read_text())):
                if server.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.05)
            yield Network(int(port[1])), server.pid
        finally:
            server.terminate()


def add_volunteer(network: Network, name: str, token: str, leases: int = 32) -> None:
    digest = hashlib.blake2b(token.encode(), digest_size=16).hexdigest()
    body = {"name": name, "token_hash": digest, "leases": leases}
    network.call("/v1/volunteers", TOKEN, body, None)
    network.await_replies()


def enrol(network: Network, count: int) -> list[str]:
    job = {"search": "mersenne", "exponents": [str(EXPONENT)], "bits": "75:76"}
    network.call("/v1/jobs", TOKEN, job, None)
    tokens = [os.urandom(16).hex() for _ in range(count)]
    for number, token in enumerate(tokens):
        add_volunteer(network, f"v{number}", token)
    return tokens


def start_fleet(
    network: Network, ledger: sqlite3.Connection, tokens: list[str], workers: int, job: int
) -> Fleet:
    """Gives each worker its first lease, of one job."""
    fleet = Fleet(network, ledger, tokens)
    for worker in range(workers):
        fleet.lease(worker, job)
        network.await_replies(IN_FLIGHT)
    network.await_replies()
    return fleet


def prefill(path: Path, units: int) -> None:
    """Writes finished units of the usual size straight into the ledger. Their hits are blank."""

    def point(unit: int) -> bytes:
        k = FIRST_K + unit * UNIT_K if unit else 0
        return EXPONENT.to_bytes(8, "big") + k.to_bytes(16, "big")

    with contextlib.closing(sqlite3.connect(path)) as ledger:
        ledger.create_function("point", 1, point)
        ledger.executescript(
            f"""PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000; BEGIN;
            INSERT INTO workers (id, account, identity, device, name, model, seen_at, units_done)
            VALUES (1, 1, '', '', 'earlier', '', 0, {units});
            INSERT INTO sessions VALUES (1, '', 0);
            INSERT INTO setups VALUES (1, '', '', '');
            WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {units})
            INSERT INTO leases (key, job, start, stop, worker, session, setup, leased_at, held,
                outcome, digest, reached, canary, seconds, judged_at, work, exhaustive, tag_width,
                tags, ringers, hits)
            SELECT lower(hex(randomblob(16))), 1, point(i), point(i + 1), 1, 1, 1, unixepoch(), 0,
                'accepted', hex(randomblob(16)), point(i + 1), '7480519480519', 60.1, unixepoch(),
                1.5, 0, 37, zeroblob(128), zeroblob(15 * 32), zeroblob({USUAL_HITS} * 32) FROM n;
            UPDATE units SET start = point({units});
            INSERT INTO units (job, start, stop, state, lease)
            SELECT 1, start, stop, 'done', id FROM leases;
            UPDATE jobs SET units_done = {units}, frontier = point({units}); COMMIT"""
        )
    print(f"{units} finished units, {path.stat().st_size / units:.0f} bytes each")


def percentiles(times: list[float]) -> str:
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return f"{1000 * cuts[49]:.1f} ms (median), {1000 * cuts[98]:.1f} ms (99%)"


def phase(fleet: Fleet, seconds: float, rate: float | None) -> None:
    """Reports `rate` results a second, or with None as many as the coordinator will take.

    A given rate is kept even if the coordinator falls behind, so that its delays are measured.
    """
    workers, status_times = len(fleet.leases), list[float]()
    turns, beats = itertools.cycle(range(workers)), itertools.cycle(range(workers))
    fleet.lease_times.clear()
    fleet.accepted = started = heartbeats = reads = 0
    began = time.monotonic()
    while (elapsed := time.monotonic() - began) < seconds:
        while started < rate * elapsed if rate else len(fleet.busy) < IN_FLIGHT:
            if (worker := next(turns)) not in fleet.busy:
                fleet.turn(worker)
            started += 1
        while heartbeats < workers * elapsed / fleet.heartbeat_seconds:
            fleet.heartbeat(next(beats))
            heartbeats += 1
        if reads < elapsed:
            fleet.network.call("/v1/jobs/1", TOKEN, None, lambda _, time: status_times.append(time))
            reads += 1
        fleet.network.poll()
    print(
        f"{fleet.accepted / elapsed:.0f} results and {heartbeats / elapsed:.0f} heartbeats a second"
    )
    fleet.network.await_replies()
    print(f"  lease {percentiles(fleet.lease_times)}; status {percentiles(status_times)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("divvy", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--workers", type=int, default=10000)
    parser.add_argument("--units", type=int, default=100000, help="finished units to start with")
    parser.add_argument("--seconds", type=float, default=30, help="the length of each phase")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "divvy.db"
        with serving(options.divvy, path.parent) as (network, _):
            tokens = enrol(network, options.workers // WORKERS_PER_TOKEN)
        prefill(path, options.units)
        os.sync()
        with serving(options.divvy, path.parent) as (network, pid):
            ledger = sqlite3.connect(f"file:{path}?mode=ro", uri=True)
            fleet = start_fleet(network, ledger, tokens, options.workers, 1)
            phase(fleet, options.seconds, 100)
            phase(fleet, options.seconds, None)
            peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
            print(f"the coordinator used at most {int(peak) // 1024} MiB")


if __name__ == "__main__":
    main()
