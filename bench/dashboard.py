#!/usr/bin/env python3
"""Measures the dashboard of a large search on loopback, and what it costs the coordinator.

The workers are simulated, as in load.py. Chromium opens the page. Then simulated readers request
the page's views as often as the page does, first from an idle coordinator and then from a busy one.
"""

import argparse
import contextlib
import itertools
import os
import sqlite3
import statistics
import tempfile
import time
from pathlib import Path

from browser import emulate, start_browser
from load import IN_FLIGHT, TOKEN, WORKERS_PER_TOKEN, enrol, prefill, serving
from simulated import EXPONENT, Fleet, Network

PERIOD_SECONDS = 3
VIEWS = """summary trouble workers findings?list=notable history?span=hour
    volunteers?search=mersenne jobs map?job=1"""

# LOADED and FOUND are scripts that return the milliseconds until the page has drawn what it should.
UNTIL = """const [done] = arguments, began = %s;
(function look() { %s ? requestAnimationFrame(() => done(performance.now() - began))
                      : setTimeout(look, 2); })();"""
LOADED = UNTIL % ("0", "document.querySelector('#connection').textContent == 'Live'")
FOUND = """const box = document.querySelector('#search input');
box.value = '%(text)s'; box.dispatchEvent(new Event('input'));""" + UNTIL % (
    "performance.now()",
    "document.querySelector('#heading').innerText.includes('%(text)s')",
)
OPENED = "location.hash = '%s';" + UNTIL % (
    "performance.now()",
    "document.title.startsWith('%s')",
)
BYTES = (
    """return performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0)"""
)


def add_history(path: Path, factors: int) -> None:
    """Adds made-up factors, a second run of 3% of the units, and a year of history."""
    with contextlib.closing(sqlite3.connect(path)) as ledger:
        ledger.executescript(
            f"""BEGIN;
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {factors})
            INSERT INTO findings (id, job, point, list, entry, ends_row, found_at, worker)
            SELECT i, 1, zeroblob(24), 'factors',
                json_object('factor', printf('5%022d', i), 'number', 'M' || (i + 1000000)), 0,
                unixepoch(), 1 FROM n;
            UPDATE leases SET repeats = id - 1 WHERE id % 33 = 0;
            UPDATE jobs SET factor_count = {factors}, work_done = 1e7 * units_done,
                work_checked = 1e7 * units_done / 33;
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 525600)
            INSERT INTO history (minute, search, work)
            SELECT (unixepoch() / 60 - i) * 60, 'mersenne', 1e11 FROM n;
            COMMIT"""
        )


def open_page(port: int) -> None:
    with start_browser() as browser:
        emulate(browser, 1280, 900)
        browser.set_script_timeout(300)
        browser.get(f"http://127.0.0.1:{port}/dashboard/icon.svg")  # keeps start-up untimed
        for name in ("with nothing cached", "again"):
            browser.get(f"http://127.0.0.1:{port}/")
            print(f"the page, {name}: {browser.execute_async_script(LOADED):.0f} ms")
        elements = browser.execute_script("return document.querySelectorAll('*').length")
        print(f"  {browser.execute_script(BYTES) / 1000:.0f} kB, {elements} elements")
        for text in ("w777", "0000777", f"M{EXPONENT}"):
            took = browser.execute_async_script(FOUND % {"text": text})
            print(f"a search for {text}, with its pause for typing: {took:.0f} ms")
        for address, title in (("volunteer-operator", "operator"), ("job-1", f"M{EXPONENT}, bits")):
            took = browser.execute_async_script(OPENED % (address, title))
            print(f"the page {address}: {took:.0f} ms")


class Readers:
    """Simulates open dashboards, and a scrape of the metrics every second."""

    def __init__(self, network: Network, count: int) -> None:
        paths = [f"/v1/views/{view}" for view in VIEWS.split()] * count
        self.paths = paths + ["/metrics"] * PERIOD_SECONDS * bool(count)
        self.network, self.began, self.asked = network, time.monotonic(), 0

    def keep_up(self) -> None:
        while self.asked < (time.monotonic() - self.began) / PERIOD_SECONDS * len(self.paths):
            self.network.call(self.paths[self.asked % len(self.paths)], TOKEN, None, None)
            self.asked += 1


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def results_a_second(fleet: Fleet, readers: int, seconds: float, in_flight: int) -> float:
    reading, turns = Readers(fleet.network, readers), itertools.cycle(list(fleet.leases))
    fleet.accepted = 0
    while time.monotonic() < reading.began + seconds:
        while len(fleet.busy) < in_flight:
            if (worker := next(turns)) not in fleet.busy:
                fleet.turn(worker)
        reading.keep_up()
        fleet.network.poll()
    accepted = fleet.accepted
    fleet.network.await_replies()
    return accepted / seconds


def measure_readers(fleet: Fleet, pid: int, readers: int, seconds: float) -> None:
    before = cpu_seconds(pid)
    results_a_second(fleet, readers, 3 * seconds, 0)
    print(f"{readers} readers take {(cpu_seconds(pid) - before) / (3 * seconds):.1%} of a core")
    rates: dict[int, list[float]] = {0: [], readers: []}
    for count in (0, readers, readers, 0) * 2:
        rates[count].append(results_a_second(fleet, count, seconds, IN_FLIGHT))
    for count, each in rates.items():
        spread = f"{min(each):.0f} to {max(each):.0f}"
        print(f"results a second with {count} readers: {statistics.mean(each):.0f} ({spread})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("divvy", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--workers", type=int, default=10000)
    parser.add_argument("--factors", type=int, default=1000000)
    parser.add_argument("--units", type=int, default=100000, help="finished units to start with")
    parser.add_argument("--readers", type=int, default=20, help="open dashboards")
    parser.add_argument("--seconds", type=float, default=8, help="the length of each phase")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "divvy.db"
        with serving(options.divvy, path.parent) as (network, _):
            tokens = enrol(network, options.workers // WORKERS_PER_TOKEN)
        prefill(path, options.units)
        add_history(path, options.factors)
        os.sync()
        with serving(options.divvy, path.parent, "--lease-seconds", "3600") as (network, pid):
            fleet = Fleet(network, sqlite3.connect(f"file:{path}?mode=ro", uri=True), tokens)
            for worker in range(options.workers):
                fleet.lease(worker)
                network.await_replies(IN_FLIGHT)
            network.await_replies()
            open_page(network.port)
            measure_readers(fleet, pid, options.readers, options.seconds)


if __name__ == "__main__":
    main()
