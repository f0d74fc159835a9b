"""The searches that share Mersenne's sieve, as their users run them."""

import functools

import pytest

from harness import factors_of


def by_trial_division(prefix, number, rows, bits):
    """The proper prime factors below 2^bits, and the numbers that this shows to be prime."""
    primes = [q for q in range(2, 2**bits) if all(q % d for d in range(2, int(q**0.5) + 1))]
    factors, proved = [], []
    for row in (p for p in primes if p in rows):
        found = [q for q in primes if number(row) % q == 0 and q < number(row)]
        factors += [(f"{prefix}{row}", q) for q in found]
        proved += [f"{prefix}{row}"] * (not found and number(row) < 4**bits)
    return factors, proved


@pytest.mark.scans
def test_wagstaff_agrees_with_trial_division(machine):
    status = machine.run("2:300", "--bits", "0:16", search="wagstaff")
    factors, primes = by_trial_division("W", lambda p: (2**p + 1) // 3, range(3, 300), 16)
    assert (factors_of(status), status["primes"]) == (factors, primes)
    assert primes[-1] == "W31"
    machine.check_ledger()


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


@pytest.mark.scans
def test_fibonacci_agrees_with_trial_division(machine):
    status = machine.run("0:400", "--bits", "0:16", search="fibonacci")
    factors, primes = by_trial_division("F", functools.cache(fibonacci), range(3, 400), 16)
    assert (factors_of(status), status["primes"]) == (factors, primes)
    assert primes[-1] == "F47"
    machine.check_ledger()


@pytest.mark.scans
def test_fibonacci_through_a_coordinator(machine):
    """A prime 2n - 1 that is 2 or 3 (mod 5) divides F(n)."""
    machine.serve()
    job = machine.add("F1000000007", "F331", "--k", "1:3e7", search="fibonacci")
    other = machine.add("F18446744073709548859", "--k", "1:1e5", search="fibonacci")
    assert machine.worker().wait(300) == 0
    assert factors_of(machine.json("status", str(job)))[0] == ("F331", 29129)
    assert ("F18446744073709548859", 2 * 18446744073709548859 - 1) in factors_of(
        machine.json("status", str(other))
    )
    machine.check_ledger()


@pytest.mark.scans
def test_wagstaff_through_a_coordinator(machine):
    server = machine.serve()
    job = machine.add("W6050381", "--bits", "1:49", search="wagstaff")
    assert machine.worker().wait(300) == 0
    found = factors_of(machine.json("status", str(job)))
    assert {("W6050381", 12100763), ("W6050381", 385849555925371)} <= set(found)
    assert all(pow(2, 6050381, q) == q - 1 for _, q in found)
    server.process.terminate()
    exported = machine.divvy("export", "--format", "gimps")
    assert (exported.returncode, exported.stdout) == (0, "")


@pytest.mark.parametrize(
    "number, divisor, status",
    [("W29", "59", 0), ("w29", "61", 1), ("W5", "3", 1), ("W9", "9", 0), ("W9", "27", 1)]
    + [
        ("F19", "37", 0),
        ("F19", "41", 1),
        ("F12", "144", 0),
        ("F0", "7", 0),
        ("F10^30", "5^30", 0),
    ],
)
def test_check(machine, number, divisor, status):
    assert machine.divvy("check", number, divisor).returncode == status


@pytest.mark.parametrize(
    "command, message",
    [
        ("run fibonacci 21 --bits 1:20", "index 21 is not prime"),
        ("check W4 17", "must be odd"),
        ("run wagstaff 2 --bits 1:20", "W3 is the first number"),
        ("run wagstaff W15 --bits 1:20", "exponent 15 is not prime"),
    ],
)
def test_refusals(machine, command, message):
    done = machine.divvy(*command.split())
    assert done.returncode == 2 and message in done.stderr
