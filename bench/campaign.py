#!/usr/bin/python3
"""Times what a large campaign needs: adding a list, running it, and looking a number up.

Usage: campaign.py DIVVY [--scale 0.1] [--bits 1:34] [--device cpu:1] [--parts add run show]

At a scale of 1, the list has 10^6 exponents, and the ledger has 10^6 units in 20,000 jobs.
"""

import argparse
import json
import os
import re
import sqlite3
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
FIRST = 100_000_000


def primes(count: int) -> list[int]:
    """Returns the first `count` primes from FIRST on."""
    sieve = bytearray([1]) * (20 * count + 1000)
    for d in range(2, int((FIRST + len(sieve)) ** 0.5) + 1):
        start = -FIRST % d
        sieve[start::d] = bytes(len(range(start, len(sieve), d)))
    return [FIRST + i for i, is_prime in enumerate(sieve) if is_prime][:count]


def timed(folder: Path, *words: str) -> tuple[float, float, str]:
    """Runs a command, and returns its seconds, its processor seconds and its output."""
    began = time.monotonic()
    process = subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True)
    assert process.stdout
    text = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    return time.monotonic() - began, usage.ru_utime + usage.ru_stime, text


def peak_mib(process: "subprocess.Popen[str]") -> float:
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(peak[1]) / 1024 if peak else 0


def time_add(divvy: str, folder: Path, exponents: list[int]) -> None:
    lines = (f"Factor={p:032X},{p},{70 + p % 5},76\n" for p in reversed(exponents))
    (folder / "worktodo.txt").write_text("".join(lines))
    words = [divvy, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        url = next(found[0] for line in server.stderr if (found := re.search(r"http:\S+", line)))
        began, client_peak = time.monotonic(), 0.0
        words = [divvy, "add", "mersenne", "--list", "worktodo.txt", "--bits", "1:76"]
        words += ["--by-level", "--server", url]
        client = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, text=True)
        while client.poll() is None:
            client_peak = max(client_peak, peak_mib(client))
            time.sleep(0.01)
        assert client.returncode == 0
        print(
            f"add a list of {len(exponents)}: {time.monotonic() - began:.1f} s; "
            f"{client_peak:.0f} MiB in add, {peak_mib(server):.0f} MiB in serve"
        )
        server.terminate()


def time_run(divvy: str, folder: Path, exponents: list[int], bits: str, device: str) -> None:
    (folder / "list.txt").write_text("".join(f"{p}\n" for p in exponents))
    forms = {"range": [f"{FIRST}:{exponents[-1] + 1}"], "list": ["--list", "list.txt"]}
    answers = []
    for name, numbers in forms.items():
        words = [divvy, "run", "mersenne", *numbers, "--bits", bits, "--device", device]
        seconds, cpu, text = timed(folder, *words, "--ledger", f"{name}.db", "--json", "--quiet")
        status = json.loads(text)
        answers.append((status["canary"], status["factors"]))
        print(f"run as a {name}: {seconds:.1f} s, {cpu:.1f} s of CPU, {status['units_done']} units")
    assert answers[0] == answers[1]


def point(row: int, column: int) -> bytes:
    return row.to_bytes(8, "big") + column.to_bytes(16, "big")


def made_up_units(exponents: list[int], units: int) -> Iterator[tuple[int, bytes, bytes]]:
    """The first job has half of the units, and the others share the rest."""
    for job, p in enumerate(exponents, 1):
        count = units // 2 if job == 1 else units // 2 // (len(exponents) - 1) + 1
        edges = [point(p, 10**12 // count * i) for i in range(count)] + [point(p + 1, 0)]
        yield from ((job, start, stop) for start, stop in zip(edges, edges[1:]))


def make_ledger(path: Path, exponents: list[int], units: int) -> None:
    """Writes finished jobs into the schema of release 0.2.0. Their results are made up."""
    ledger = sqlite3.connect(path)
    ledger.executescript((ROOT / "tests/ledgers/3.sql").read_text())
    for table in ("checks", "offsets", "findings", "units", "offline_leases", "leases", "jobs"):
        ledger.execute(f"DELETE FROM {table}")
    for job, p in enumerate(exponents, 1):
        spec = {"exponents": [str(p)], "k": f"1:{10**12}", "search": "mersenne"}
        ledger.execute(
            "INSERT INTO jobs (id, search, spec, title, work, added_at, finished_at, frontier) "
            "VALUES (?, 'mersenne', ?, '', 1e12, 0, 0, ?)",
            (job, json.dumps(spec), point(p + 1, 0)),
        )
    ledger.executemany(
        "INSERT INTO leases (key, job, start, stop, reached, worker, session, setup, leased_at, "
        "held, outcome, canary, exhaustive, tag_width, tags, ringers) VALUES "
        "(hex(randomblob(16)), ?, ?, ?, ?, 1, 1, 1, 0, 0, 'accepted', '0', 0, 8, x'', x'')",
        ((job, start, stop, stop) for job, start, stop in made_up_units(exponents, units)),
    )
    ledger.execute("INSERT INTO units SELECT job, start, stop, 'done', id FROM leases")
    ledger.commit()
    ledger.close()


def time_show(divvy: str, folder: Path, exponents: list[int], units: int) -> None:
    make_ledger(folder / "show.db", exponents, units)
    seconds, _, _ = timed(folder, divvy, "job", "priority", "1", "0", "--ledger", "show.db")
    print(f"upgrade {units} units in {len(exponents)} jobs: {seconds:.1f} s")
    for p in (exponents[0], exponents[-1]):
        words = (divvy, "show", f"M{p}", "--ledger", "show.db", "--json")
        runs = [timed(folder, *words) for _ in range(11)]
        assert json.loads(runs[0][2])["searched_below"] == str(2 * 10**12 * p + 1)
        print(f"show M{p}: {1000 * statistics.median(run[0] for run in runs):.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("divvy", type=lambda name: str(Path(name).resolve()))
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--bits", default="1:34")
    parser.add_argument("--device", default="cpu:1")
    parser.add_argument("--parts", nargs="+", default=["add", "run", "show"])
    options = parser.parse_args()
    exponents = primes(int(10**6 * options.scale))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "add" in options.parts:
            time_add(options.divvy, folder, exponents)
        if "run" in options.parts:
            time_run(options.divvy, folder, exponents, options.bits, options.device)
        if "show" in options.parts:
            time_show(options.divvy, folder, exponents[: len(exponents) // 50], len(exponents))


if __name__ == "__main__":
    main()
