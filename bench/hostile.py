#!/usr/bin/env python3
"""Loads a coordinator as load.py does, but on a crowded ledger and beside callers who do harm.

The ledger has a million factors and 20,000 jobs, of which 19,000 are finished and wait for second
runs. The honest workers report 300 results a second. Meanwhile one volunteer sends made-up results,
and strangers ask for the costliest reads, each as often as the rate limit lets a request in.
Everything stays on loopback, and stops by itself.
"""

import argparse
import contextlib
import itertools
import json
import multiprocessing
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from load import IN_FLIGHT, TOKEN, WORKERS_PER_TOKEN, add_volunteer, phase, serving, start_fleet
from simulated import EXPONENT, UNIT_K, WHEEL, Fleet, Network, Reply, lease_request

REQUEST_RATE = 200  # This is the default of --request-rate.
READERS = ["127.0.0.2", "127.0.0.3", "127.0.0.4"]
READS = [
    "/v1/factors?job=3",
    "/v1/factors?job=1&limit=10000",
    "/v1/jobs?limit=10000",
    "/v1/jobs/1",
    "/v1/workers?limit=10000",
    "/v1/volunteers",
    "/v1/status",
    "/v1/views/findings?match=x%d",
]
VETERAN, CHEAT = "token-of-the-veteran", "token-of-the-cheat"


def order(network: Network, route: str, **body: object) -> None:
    network.call(route, TOKEN, body, None)
    network.await_replies()


def exponents() -> Iterator[int]:
    """Yields primes that have the open classes of EXPONENT, so that one canary serves them all."""
    for p in itertools.count(EXPONENT + WHEEL, WHEEL):
        if all(pow(base, p - 1, p) == 1 for base in (2, 3, 5, 7, 13, 17)):
            yield p


def add_jobs(network: Network, numbers: range) -> None:
    for exponent in itertools.islice(exponents(), numbers.start, numbers.stop):
        spec = {"exponents": [str(exponent)], "k": f"{10**13}:{10**13 + UNIT_K // 10}"}
        network.call("/v1/jobs", TOKEN, {"search": "mersenne", **spec}, None)
        network.await_replies(IN_FLIGHT)
    network.await_replies()


def finish_jobs(network: Network, path: Path) -> None:
    """Has one volunteer do every open unit, so that each waits for another's second run."""
    with contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as ledger:
        fleet = Fleet(network, ledger, [VETERAN])
        for worker in range(IN_FLIGHT):
            fleet.lease(worker)
        while fleet.busy or fleet.leases:
            for worker in list(fleet.leases):
                fleet.turn(worker)
            network.poll()


def add_factors(path: Path, count: int) -> None:
    """Writes made-up factors of job 1 straight into the ledger."""
    with contextlib.closing(sqlite3.connect(path)) as ledger:
        ledger.executescript(
            f"""PRAGMA cache_size = -200000; BEGIN;
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count})
            INSERT INTO findings (job, point, list, entry, ends_row, found_at)
            SELECT 1, zeroblob(24), 'factors',
                json_object('factor', printf('5%022d', i), 'number', 'M7027303'), 0, unixepoch()
                FROM n;
            UPDATE jobs SET factor_count = {count} WHERE id = 1; COMMIT"""
        )


def build_ledger(divvy: str, folder: Path, jobs: int, factors: int) -> None:
    """Job 1 is paused and holds the factors. The last two are for the cheat and for the fleet."""
    finished = jobs * 19 // 20
    with serving(divvy, folder, "--double-check", "100") as (network, _):
        add_volunteer(network, "veteran", VETERAN, leases=10**5)
        add_volunteer(network, "cheat", CHEAT)
        order(network, "/v1/jobs", search="mersenne", exponents=["7027303"], bits="60:70")
        order(network, "/v1/jobs/1", state="paused")
        add_jobs(network, range(finished))
        finish_jobs(network, folder / "divvy.db")
        add_jobs(network, range(finished, jobs - 3))
        order(network, "/v1/jobs", search="trimod", primes="1e16:1.05e16")
        order(network, "/v1/jobs", search="mersenne", exponents=[str(EXPONENT)], bits="75:76")
    add_factors(folder / "divvy.db", factors)


class Cheat:
    """Asks for leases under ever new identities, and answers them with costly made-up results."""

    def __init__(self, network: Network) -> None:
        self.network, self.leases = network, list[Reply]()
        self.identities = itertools.count(10**9)
        self.hits = json.dumps([f"{10**16 + 2 * i + 1}:0:{i}" for i in range(10000)])

    def lease(self) -> None:
        def take(reply: Reply, _: float) -> None:
            self.leases += filter(None, [reply["lease"]])

        request = lease_request(next(self.identities), {"trimod": 1e9})
        self.network.call("/v1/leases", CHEAT, request, take)

    def report(self, turn: int) -> None:
        """An empty result makes the coordinator count primes, and a full one is long to read."""
        lease = self.leases[turn % len(self.leases)]
        result = {"lease": lease["id"], "reached": lease["end"], "canary": "1", "seconds": 1}
        hits = self.hits if turn % 7 == 0 else "[]"
        text = f'{json.dumps(result)[:-1]}, "hits": {hits}}}'
        self.network.call("/v1/results", CHEAT, text, None)


def misbehave(port: int, seconds: float) -> None:
    cheat, readers = (Network(port, allows_refusals=True) for _ in range(2))
    volunteer = Cheat(cheat)
    for _ in range(32):
        volunteer.lease()
        cheat.await_replies()
    began = time.monotonic()
    for turn in range(int(seconds * REQUEST_RATE)):
        while time.monotonic() - began < turn / REQUEST_RATE:
            cheat.poll()
        readers.poll(0)
        volunteer.report(turn // 2) if turn % 2 else volunteer.lease()
        for number, source in enumerate(READERS):
            path = READS[(turn + 3 * number) % len(READS)].replace("%d", str(turn))
            readers.call(path, "", None, None, source)
    for name, network in (("cheat", cheat), ("readers", readers)):
        print(f"  replies to the {name}, by status: {dict(sorted(network.statuses.items()))}")


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def measure(divvy: str, folder: Path, workers: int, seconds: float, rate: float) -> None:
    with serving(divvy, folder) as (network, pid):
        tokens = [os.urandom(16).hex() for _ in range(workers // WORKERS_PER_TOKEN)]
        for token in tokens:
            add_volunteer(network, token[:12], token)
        # A tenth of the workers are the veteran's, who may take none of the waiting second runs.
        tokens[::10] = [VETERAN] * len(tokens[::10])
        ledger = sqlite3.connect(f"file:{folder / 'divvy.db'}?mode=ro", uri=True)
        [(last_job,)] = ledger.execute("SELECT max(id) FROM jobs")
        fleet = start_fleet(network, ledger, tokens, workers, last_job)
        others = multiprocessing.Process(target=misbehave, args=(network.port, seconds))
        before = processor_seconds(pid)
        others.start()
        phase(fleet, seconds, rate)
        print(f"  the coordinator used {(processor_seconds(pid) - before) / seconds:.2f} cores")
        others.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("divvy", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--workers", type=int, default=10000)
    parser.add_argument("--jobs", type=int, default=20000)
    parser.add_argument("--factors", type=int, default=10**6)
    parser.add_argument("--rate", type=float, default=300, help="results a second")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--keep", type=Path, help="a file that keeps the ledger for later runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "divvy.db"
        if options.keep and options.keep.exists():
            shutil.copyfile(options.keep, path)
        else:
            build_ledger(options.divvy, path.parent, options.jobs, options.factors)
            if options.keep:
                shutil.copyfile(path, options.keep)
        with path.open() as file:
            os.fsync(file)
        measure(options.divvy, path.parent, options.workers, options.seconds, options.rate)


if __name__ == "__main__":
    main()
