"""Choosing kernels from remembered timings, and --gentle."""

import json
import os
import re
from pathlib import Path

import pytest

from harness import factors_of, wait_for

pytestmark = pytest.mark.scans
FAVOURED = 1e-12  # seconds


@pytest.fixture(autouse=True)
def cache_of_its_own(machine):
    machine.env["XDG_CACHE_HOME"] = None


def chosen(machine, *words, **env):
    """What `divvy devices` says of Mersenne jobs on the device under test."""
    done = machine.divvy("devices", *words, **env)
    assert done.returncode == 0, done.stderr
    return re.search(rf"^{machine.device[:3]}:.*\n +mersenne +(.*)", done.stdout, re.MULTILINE)[1]


def memos(machine):
    return sorted((machine.folder / ".cache/divvy").glob("powers-*"))


def kernel_times(path):
    return json.loads(path.read_text())["test"]


def favour(machine, position):
    """Rewrites the timings so that one kernel seems far the fastest, and the widest comes next."""
    for path in memos(machine):
        memo = json.loads(path.read_text())
        memo["test"] = [1e-3] + [1e-2] * (len(memo["test"]) - 1)
        memo["test"][position] = FAVOURED
        path.write_text(json.dumps(memo))


def test_timings_are_remembered_and_steer_the_choice(machine):
    assert "int to 128" in chosen(machine)
    favour(machine, -1)
    assert chosen(machine).startswith("int to 40 bits, mixed to 80, int to 128;")
    assert factors_of(machine.run("7027303", "--k", "2212e6:2213e6")) == [
        ("M7027303", 31090234297428433)
    ]
    favour(machine, 0)
    assert chosen(machine).startswith("int to 128 bits;")
    assert all(FAVOURED in kernel_times(path) for path in memos(machine))
    chosen(machine, "--retime")
    assert memos(machine) and not any(FAVOURED in kernel_times(path) for path in memos(machine))


@pytest.mark.parametrize("damage", ["", '{"test":[1e-9],"sieve":[]}', '{"test":[1e-', "old"])
def test_damaged_or_old_timings_are_taken_again(machine, damage):
    chosen(machine)
    favour(machine, 0)
    for path in memos(machine):
        if damage == "old":
            os.utime(path, (1e9, 1e9))
        else:
            path.write_text(damage)
    chosen(machine)
    for path in memos(machine):
        assert len(kernel_times(path)) > 1 and FAVOURED not in kernel_times(path)


@pytest.mark.parametrize("home", [None, "/proc/nowhere"])
def test_timings_need_no_home(machine, home):
    assert "int to 128" in chosen(machine, HOME=home)


def test_gentle_gives_the_same_answer(machine):
    job = ("100393", "--bits", "1:35")
    assert factors_of(machine.run(*job, "--gentle")) == [
        ("M100393", factor) for factor in (1606289, 3011791, 23038185641)
    ]
    assert machine.run("--primes", "0:1e6", "--gentle", search="trimod")["canary"] == "78498"


def test_gentle_yields_the_cpu_but_keeps_talking_promptly(machine):
    run = machine.start(*"run mersenne 140000041 --bits 75:76 --device cpu:1 --gentle".split())

    def niceness():
        stats = [path.read_text() for path in Path(f"/proc/{run.pid}/task").glob("*/stat")]
        return {int(stat.rpartition(")")[2].split()[16]) for stat in stats}

    wait_for(lambda: niceness() == {os.nice(0), 19})
