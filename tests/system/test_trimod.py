"""The trimod search through the real program."""

import signal

import pytest

from harness import PATIENCE, factors_of, finish, wait_for

pytestmark = pytest.mark.scans
CLASSIC = [3, 13, 139, 673, 18301, 400109, 27997373, 360987373]


def primes_below(limit):
    return [n for n in range(2, limit) if all(n % d for d in range(2, int(n**0.5) + 1))]


def tower(height, modulus):
    """10^^height, by Euler's totient as a textbook has it."""
    if height <= 2:
        return (10 if height == 1 else 10**10) % modulus
    totient, rest = modulus, modulus
    for d in range(2, modulus + 1):
        totient -= totient // d if rest % d == 0 else 0
        while rest % d == 0:
            rest //= d
    return pow(10, tower(height - 1, totient) + totient, modulus)


def hits(primes, offsets):
    residues = {p: tower(10, p) for p in primes}
    return [(p, c) for p in primes for c in offsets if (residues[p] + c) % p == 0]


def run(machine, *words):
    return machine.run(*words, search="trimod")


def test_the_classic_job(machine):
    status = run(machine, "--primes", "0:1e9")
    assert status["factors"] == [
        {"number": "10^^10+23", "offset": "23", "factor": str(p)} for p in CLASSIC
    ]
    assert (status["complete"], status["canary"]) == (True, "50847534")
    assert status["units_rejected"] == status["units_unchecked"] == 0
    assert "offsets" not in status and "smallest_factors" not in status


def test_a_job_is_the_same_however_it_is_typed(machine):
    first = run(machine, "--primes", "0:1000", "--tower", "10^10^100", "--offset", "-8")
    for words in (
        ("--primes", "0:1e3", "--tower", " 10 ^ (10 ^ 100)\r\n", "--offset=\u22128"),
        ("--primes", "0:1,000", "--tower", "1e1^10^1e+2", "--offset=-2^3:-7"),
    ):
        assert run(machine, *words) == first
    assert first["title"] == "10^10^100-8, primes 0:1000"


def test_a_window_shows_each_offsets_smallest_factor_and_those_without(machine):
    offsets = range(-3000, 3000)
    expected = hits(primes_below(400), offsets)
    status = run(machine, "--primes", "0:400", "--offset", "-3000:3000")
    assert [(int(e["factor"]), int(e["offset"])) for e in status["factors"]] == expected
    assert status["factor_count"] == len(expected) > 10000

    found = {}
    for p, c in expected:
        found.setdefault(c, []).append(p)
    assert status["smallest_factors"] == [
        {"number": f"10^^10{c:+}", "offset": str(c), "factor": str(ps[0]), "factor_count": len(ps)}
        for c, ps in sorted(found.items())
    ]
    without = [str(c) for c in offsets if c not in found]
    assert len(status["offsets"].pop("searched")) == 1
    assert status["offsets"] == {
        "count": "6000",
        "without_factor_in_job": str(len(without)),
        "without_factor": str(len(without)),
        "first_without_factor": without[:100],
    }
    assert machine.count("offsets") == len(found)
    machine.check_ledger()


def test_a_window_in_words(machine):
    done = machine.divvy(
        *"run trimod --primes 7:20000 --offset 20:26 --device".split(), machine.device
    )
    assert done.stdout.splitlines()[:5] == [
        "10^^10+21 has the factor 11",
        "10^^10+23 has the factor 13, the smallest of 4",
        "10^^10+24 has the factor 7, the smallest of 2",
        "Offsets without a factor: 3 of 6, namely 20, 22, 25.",
        "Job 1 (10^^10, offsets 20:26, primes 7:20000) is complete: 7 factors.",
    ]


def test_a_window_of_1e17_offsets_stores_only_its_hits(machine):
    status = run(machine, "--primes", "2^64-1e5:2^64", "--offset", "2^63-1e17:2^63")
    count = len(status["factors"])
    assert count > 3 and machine.count("offsets") == count
    assert status["offsets"]["without_factor"] == str(10**17 - count)
    assert status["offsets"]["first_without_factor"][0] == str(2**63 - 10**17)
    for entry in status["factors"]:
        assert machine.divvy("check", entry["number"], entry["factor"]).returncode == 0


@pytest.mark.parametrize(
    "words, factors, canary",
    [
        ("--tower 10 --offset 3 --primes 0:1e18", [], "3"),
        ("--tower 2^^4 --offset=-1 --primes 0:2^64", [3, 5, 17, 257], "3512"),
        ("--tower 1^9^9^9 --offset=-36 --primes 0:100", [5, 7], "7"),
        ("--tower 7^1^9^9^9 --offset=-7 --primes 0:100", [], "0"),
        ("--tower 2^2 --primes 1e6:2e6", [], "0"),
        ("--primes 24:29", [], "0"),
        ("--primes 0:2", [], "0"),
        ("--primes 2^64-1:2^64", [], "0"),
        ("--primes 2^64-59:2^64", [], "1"),
    ],
)
def test_small_numbers_and_empty_ranges(machine, words, factors, canary):
    status = run(machine, *words.split())
    assert [p for _, p in factors_of(status)] == factors
    assert (status["complete"], status["canary"]) == (True, canary)


def test_a_small_tower_with_a_large_offset_gets_ringers(machine):
    status = run(machine, "--tower", "10^3", "--offset", "1e18", "--primes", "1e4:1e7")
    assert status["ringers_found"] == 15 * status["units_done"]


def test_a_long_tower_keeps_its_name_in_json_and_its_factor_in_words(machine):
    name = "^".join(str(2**64 - 1 - n) for n in range(100))
    words = ("--tower", name, "--offset", "0", "--primes", "600:700")
    assert factors_of(run(machine, *words)) == [(name + "+0", 641)]
    assert "+0 has the factor 641\n" in machine.divvy("run", "trimod", *words).stdout


def test_one_worker_does_both_searches_and_resumes_after_an_interruption(machine):
    server = machine.serve("--unit-seconds", "0.1")
    end, canary = ("1e10", "455052511") if machine.on_gpu else ("1e8", "5761455")
    machine.add("--primes", f"0:{end}", "--offset", "21:24", search="trimod")
    machine.add("67", "--bits", "1:30")
    worker = machine.worker()
    wait_for(lambda: server.get("/v1/jobs/1")["units_done"])
    worker.send_signal(signal.SIGTERM)
    worker.wait(PATIENCE)
    assert not server.get("/v1/jobs/1")["complete"]
    finish(machine.worker())

    status = machine.json("status", "1")
    assert (status["complete"], status["canary"], status["units_rejected"]) == (True, canary, 0)
    of_23 = [p for number, p in factors_of(status) if number == "10^^10+23" and p < 10**9]
    assert of_23 == [p for p in CLASSIC if p < float(end)]
    assert [entry["factor"] for entry in status["smallest_factors"]] == ["11", "2", "3"]
    assert factors_of(machine.json("status", "2")) == [("M67", 193707721)]
    assert server.call("GET", "/v1/smallest-factors")[0] == 400
    machine.check_ledger()
