"""The fibonacci-primes search through the real program, and workers that lie about it."""

import csv
import json
import signal

import pytest

from harness import PATIENCE, finish, wait_for
from mocks import ask

# OEIS A001605
PROVED = [3, 4, 5, 7, 11, 13, 17, 23, 29, 43, 47, 83]
PROBABLE = [131, 137, 359, 431, 433, 449, 509, 569, 571, 2971, 4723, 5387, 9311, 9677]
SEARCH = "fibonacci-primes"


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def indices(names):
    return [int(name[1:]) for name in names]


@pytest.mark.scans
def test_the_primes_that_fit_64_bits(machine):
    status = machine.run("0:94", search=SEARCH)
    assert (indices(status["primes"]), status["probable_primes"]) == (PROVED, [])
    words = machine.divvy("run", SEARCH, "0:94").stdout
    assert "F19 has the factor 37\n" in words and "F83 = 99194853094755497 is prime\n" in words
    assert "is complete: 79 composites, 12 proved primes, 0 probable primes." in words


@pytest.mark.scans
def test_the_published_indices_below_10000_after_an_interruption(machine):
    run = machine.start(
        "run", SEARCH, "0:10000", "--device", machine.device, "--unit-seconds", "0.1"
    )
    wait_for(lambda: (machine.folder / "divvy.db").exists() and machine.count("findings"))
    run.send_signal(signal.SIGINT)
    assert run.wait(PATIENCE) != 0
    status = machine.run("0:10000", search=SEARCH)
    assert (indices(status["primes"]), indices(status["probable_primes"])) == (PROVED, PROBABLE)
    assert len(status["composites"]) == 10000 - 3 - 26 and status["units_rejected"] == 0
    machine.check_ledger()


def test_an_export_gives_each_composite_its_factor_or_residue(machine):
    machine.run("0:600", search=SEARCH)
    export = machine.divvy("export").stdout
    rows = [r["columns"] for r in map(json.loads, export.splitlines()) if r["type"] == "finding"]
    assert [row["index"] for row in rows] == list(range(3, 600))
    for row in rows:
        n, value = row["index"], fibonacci(row["index"])
        verdict = "prime" if n in PROVED else "probable prime" if n in PROBABLE else "composite"
        assert (row["value"], row["verdict"]) == (str(value), verdict)
        if "factor" in row:
            assert 1 < int(row["factor"]) < value and value % int(row["factor"]) == 0
        elif verdict == "composite":
            assert row["residue"] == f"{pow(3, value - 1, value) % 2**64:016x}"
    table = list(csv.DictReader(machine.divvy("export", "--format", "csv").stdout.splitlines()))
    assert [table[80][key] for key in ("index", "value", "verdict")] == [
        "83",
        f"'{fibonacci(83)}",
        "prime",
    ]

    promoted = export.replace('"probable_primes"', '"primes"').replace(
        '"probable prime"', '"prime"'
    )
    (machine.folder / "export").write_text(promoted)
    assert "the finding at 131:0 does not follow" in machine.divvy("audit", "export").stdout


@pytest.mark.parametrize(
    "words, cause",
    [("", "give one range"), ("1 7", "one range"), ("5:5", "empty"), ("0:250001", "below 250000")],
)
def test_bad_indices_are_refused(machine, words, cause):
    done = machine.divvy("run", SEARCH, *words.split())
    assert done.returncode == 2 and cause in done.stderr


def true_result(machine, span):
    """Has a worker do a job of one unit, and returns its result. The unit is then open again."""
    machine.add(span, search=SEARCH)
    finish(machine.worker())
    unit = json.loads(machine.divvy("export").stdout.splitlines()[-2])
    assert machine.divvy("job", "reopen", "--build", unit["build"]).returncode == 0
    return unit


def report(server, unit, token, number, change=lambda hit: hit):
    lease = server.post("/v1/leases", ask(number, rates={SEARCH: 1e12}), token)["lease"]
    hits = [changed for hit in unit["hits"] if (changed := change(hit))]
    result = {"lease": lease["id"], "reached": lease["end"], "canary": unit["canary"]}
    return server.post("/v1/results", {**result, "hits": hits, "seconds": 0}, token)


def test_false_verdicts_are_rejected(machine, server):
    unit = true_result(machine, "2960:3000")
    lies = {
        "a false factor": lambda hit: "2971:0:5941" if hit == "2971:2:0" else hit,
        "1 as a factor": lambda hit: "2971:0:1" if hit == "2971:2:0" else hit,
        "a false prime": lambda hit: hit.split(":")[0] + ":2:0",
        "no verdict": lambda hit: hit != "2971:2:0" and hit,
        "false residues": lambda hit: hit if ":0:" in hit else hit.split(":")[0] + ":1:7",
    }
    for number, (name, lie) in enumerate(lies.items()):
        assert (
            report(server, unit, machine.volunteer(f"v{number}"), number, lie)["outcome"]
            == "rejected"
        ), name
        assert machine.divvy("job", "resume", "1").returncode == 0
    assert machine.json("status", "1")["composites"] == []


def test_a_hidden_prime_comes_out_in_a_second_run(machine, server):
    unit = true_result(machine, "2650:3000")
    eve = machine.volunteer("eve")
    for attempt in range(9):  # each escapes the spot checks about 9 times in 10
        reply = report(server, unit, eve, attempt, lambda hit: hit.replace("2971:2:0", "2971:1:7"))
        if reply["outcome"] == "accepted":
            break
        machine.divvy("job", "resume", "1")
    assert (
        server.get("/v1/jobs/1")["complete"] and not machine.json("status", "1")["probable_primes"]
    )
    finish(machine.worker())
    assert machine.json("status", "1")["probable_primes"] == ["F2971"]
    assert "false value" in server.get("/v1/volunteers")["volunteers"][1]["quarantine"]
    machine.check_ledger()
