"""divvy run: whole jobs in one process."""

import json
import os
import pty
import re
import select
import signal

import pytest

from harness import PATIENCE, factors_of, k_range, open_candidates, wait_for

ENDLESS = ("run", "mersenne", "66362159", "--bits", "1:100", "--unit-seconds", "0.2")


def is_prime(n):
    return n > 1 and all(n % d for d in range(2, int(n**0.5) + 1))


@pytest.mark.scans
def test_a_job_gives_its_factors_and_canary(machine):
    status = machine.run("M100,393", "--bits", "1:43")
    assert status["complete"] is True
    assert status["factors"] == [
        {"number": "M100393", "factor": factor} for factor in ("1606289", "3011791", "23038185641")
    ]
    assert status["canary"] == str(open_candidates(100393, *k_range(100393, 1, 43)))
    assert status["primes"] == status["other_factors"] == []


@pytest.mark.scans
def test_a_range_of_exponents_agrees_with_a_plain_loop(machine):
    status = machine.run("300:70000", "--k", "1:30")
    expected = [
        (f"M{p}", q)
        for p in filter(is_prime, range(300, 70000))
        for q in range(2 * p + 1, 60 * p, 2 * p)
        if pow(2, p, q) == 1 and is_prime(q)
    ]
    assert len(expected) > 1000  # more than one page
    assert factors_of(status) == expected


@pytest.mark.scans
def test_the_largest_exponent_and_the_largest_candidates(machine):
    p = 2**64 - 59
    end = k_range(p, 1, 128)[1]
    status = machine.run(str(p), "--k", f"{end - 10 ** 6}:{end}")
    assert status["canary"] == str(open_candidates(p, end - 10**6, end))
    assert status["ringers_found"] >= 15
    p = 18446744073708503747
    assert factors_of(machine.run(str(p), "--bits", "1:80")) == [(f"M{p}", 8 * p + 1)]


def test_a_number_is_prime_only_if_searched_from_the_start_to_its_root(machine):
    assert machine.run("2:32", "61", "--bits", "0:128")["primes"] == [
        "M2",
        "M3",
        "M5",
        "M7",
        "M13",
        "M17",
        "M19",
        "M31",
        "M61",
    ]
    assert machine.run("31", "--k", "1:748")["primes"] == ["M31"]
    assert machine.run("31", "--k", "1:747")["primes"] == []
    assert machine.run("31", "--k", "2:1e6")["primes"] == []
    assert factors_of(machine.run("31", "--bits", "30:32")) == []  # M31 is no factor of itself


def test_a_range_without_candidates_is_complete(machine):
    status = machine.run("1e9:1e15", "--bits", "1:20")
    assert (status["complete"], status["canary"], status["factors"]) == (True, "0", [])


@pytest.mark.scans
def test_stop_after_factor_ends_each_number_at_its_smallest(machine):
    status = machine.run("67", "100393", "66362159", "--bits", "1:128", "--stop-after-factor")
    smallest = {67: 193707721, 100393: 1606289, 66362159: 6901664537}
    assert factors_of(status) == [(f"M{p}", q) for p, q in smallest.items()]
    assert int(status["canary"]) == sum(
        open_candidates(p, 1, q // (2 * p) + 1) for p, q in smallest.items()
    )


def test_a_finished_job_is_not_run_again_however_it_is_written(machine):
    first = machine.run("67", "71", "--bits", "1:30")
    leases = machine.count("leases")
    again = machine.divvy("run", "--json", "mersenne", "60+2:72", "--bits=0:30")
    assert (json.loads(again.stdout), again.stderr) == (first, "")
    assert machine.count("leases") == leases
    assert machine.json("status", "1", "--ledger", "divvy.db") == first


def test_results_go_to_standard_output_in_words(machine):
    machine.run("11", "--bits", "1:10")
    done = machine.divvy("run", "mersenne", "23", "31", "--bits", "1:17", "--device", "cpu")
    assert done.stdout.splitlines()[:3] == [
        "M23 has the factor 47",
        "M31 is prime",
        "Job 2 (M23, M31, bits 1:17) is complete: 1 factor.",
    ]
    assert machine.divvy("status", "2", "--ledger", "divvy.db").stdout == done.stdout
    listing = machine.divvy("status", "--ledger", "divvy.db").stdout
    assert re.search(r"1 +complete +- +2 +M11, bits 1:10", listing)
    assert machine.divvy("status", "3", "--ledger", "divvy.db").returncode == 2


@pytest.mark.parametrize("name", [":memory:", "file:a?mode=memory", 'it\'s "my" ledger'])
def test_a_ledger_has_the_name_that_it_is_given(machine, name):
    machine.run("11", "--bits", "1:10", "--ledger", name)
    assert machine.json("status", "1", "--ledger", name)["complete"] is True


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_progress_is_plain_lines_and_a_signal_stops_in_good_order(machine, number):
    process = machine.start(*ENDLESS, "--device", "cpu:1")
    wait_for(lambda: re.search(r"% +\S+ \w k/s +ETA .* \d factors\n", process.log.read_text()))
    assert "another divvy is using" in machine.divvy(*ENDLESS).stderr
    process.send_signal(number)
    process.send_signal(number)  # as timeout(1) does
    assert process.wait(PATIENCE) == 128 + number
    output = process.log.read_bytes()
    assert b"\r" not in output and b"\x1b" not in output
    assert (
        b"Found: M66362159 has the factor 6901664537\n" in output and b"again to resume" in output
    )
    status = machine.json("status", "1", "--ledger", "divvy.db")
    assert (status["complete"], status["units_leased"]) == (False, 0)


def test_a_terminal_gets_a_bar(machine):
    ours, theirs = pty.openpty()
    machine.start(*ENDLESS, "--device", "cpu:1", stderr=theirs)
    seen = bytearray()

    def has_bar():
        if select.select([ours], [], [], 0)[0]:
            seen.extend(os.read(ours, 4096))
        return re.search(rb"6901664537.*\r\[-+\] +0\.0% .* k/s +ETA ", seen, re.DOTALL)

    wait_for(has_bar)
    os.close(ours)
    os.close(theirs)
    assert max(map(len, re.findall(rb"\r(\[[^\x1b]*)\x1b", seen))) < 80
