"""Helps to test `divvy gimps`, with a GIMPS folder and a worker that scans nothing."""

import contextlib
import json
import os
import time
import zlib

from harness import k_range, open_candidates, wait_for
from mocks import ask

AID = "0123456789ABCDEF0123456789ABCDEF"


def primes(count, start=100003):
    """Lists primes by Fermat's test, which with these bases is exact in the tests' ranges."""
    found = []
    while len(found) < count:
        if all(pow(base, start - 1, start) == 1 for base in (2, 3, 5, 7, 11, 13, 17, 41, 73)):
            found.append(start)
        start += 1
    return found


def parse(text):
    """Parses result lines. Each must be strict JSON with the checksum of its own fields."""
    assert not text or text.endswith("\n")
    results = [json.loads(line) for line in text.split("\n")[:-1]]
    for result in results:
        program, system = result["program"], result["os"]
        values = [result["exponent"], result["worktype"]]
        values += [",".join(result.get(key, [])) for key in ("factors", "known-factors")]
        values += [result["bitlo"], result["bithi"], int(result["rangecomplete"]), "", ""]
        values += [program[key] for key in ("name", "version", "kernel", "details")]
        values += [system["os"], system["architecture"], result["timestamp"]]
        joined = ";".join(map(str, values))
        assert joined.count(";") == 15 and program["name"] == "divvy"
        checksum = f"{zlib.crc32(joined.encode('ascii')):08X}"
        assert result["checksum"] == {"version": 1, "checksum": checksum}
        assert result["status"] == ("F" if "factors" in result else "NF")
        assert result["rangecomplete"] or result["status"] == "F"
    return results


def claims(results):
    """Returns each result as (exponent, bitlo, bithi, factors)."""
    return [
        (r["exponent"], r["bitlo"], r["bithi"], [int(q) for q in r.get("factors", [])])
        for r in results
    ]


def said(process, words):
    wait_for(lambda: words in process.log.read_text() or process.poll() is not None)
    assert words in process.log.read_text(), process.log.read_text()


class Folder:
    """A GIMPS folder, which the tests read, edit and lock as mfaktc or AutoPrimeNet would."""

    def __init__(self, machine, worktodo=""):
        self.machine, self.path = machine, machine.folder / "tf"
        self.path.mkdir()
        self.work, self.out = self.path / "worktodo.txt", self.path / "results.json.txt"
        self.work.write_bytes(worktodo.encode() if isinstance(worktodo, str) else worktodo)

    def _words(self, words):
        is_shared = "DIVVY_SERVER" in self.machine.env
        return ["gimps", "tf", *([] if is_shared else ["--device", self.machine.device]), *words]

    def start(self, *words, **env):
        return self.machine.start(*self._words(words), **env)

    def attempt(self, *words, **env):
        return self.machine.divvy(*self._words(words), "--exit-when-idle", **env)

    def run(self, *words):
        done = self.attempt(*words)
        assert done.returncode == 0, done.stderr
        return done

    def results(self):
        return parse(self.out.read_text()) if self.out.exists() else []

    def count(self):
        return self.out.read_bytes().count(b"\n") if self.out.exists() else 0

    @contextlib.contextmanager
    def lock(self, name):
        path = self.path / f"{name}.lck"

        def take():
            with contextlib.suppress(FileExistsError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL))
                return True

        wait_for(take)
        yield self.path / name
        path.unlink()

    def edit(self, old, new):
        with self.lock("worktodo.txt") as work:
            assert old in work.read_text()
            work.write_text(work.read_text().replace(old, new))


class FakeWorker:
    """A worker that scans nothing. It reads the ringers from the ledger, and is given the divisors.

    The work in each of its units is `rate` times the coordinator's --unit-seconds.
    """

    def __init__(self, machine, server, number=1, rate=1e30, divisors=(), **labels):
        self.machine, self.server, self.divisors, self.held = machine, server, divisors, []
        self.request = ask(number, rates={"mersenne": rate}, **labels)

    def try_lease(self):
        lease = self.server.post("/v1/leases", {**self.request, "holding": self.held})["lease"]
        self.held += [lease["id"]] if lease else []
        return lease

    def lease(self):
        return wait_for(lambda: self.try_lease() or time.sleep(0.04))

    def report(self, lease):
        p = int(lease["spec"]["exponents"][0])
        first, last = k_range(p, *map(int, lease["spec"]["bits"].split(":")))
        begin, end = (int(lease[key].split(":")[1]) for key in ("begin", "end"))
        begin, end = max(begin, first), end or last
        [(blob,)] = self.machine.query(f"SELECT ringers FROM leases WHERE key = '{lease['id']}'")
        hits = dict(
            divmod(int.from_bytes(blob[at:][8:32], "big"), 2**64)
            for at in range(0, len(blob), 32)
        )
        hits.update({q // (2 * p): 0 for q in self.divisors if pow(2, p, q) == 1})
        self.held = [key for key in self.held if key != lease["id"]]
        result = {
            "lease": lease["id"],
            "reached": lease["end"],
            "seconds": 1,
            "canary": str(open_candidates(p, begin, end)),
            "hits": [f"{p}:{k}:{hits[k]}" for k in sorted(hits) if begin <= k < end],
        }
        return self.server.post("/v1/results", result)["outcome"]

    def work(self):
        lease = self.lease()
        assert self.report(lease) == "accepted"
        return lease
