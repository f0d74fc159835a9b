"""kill -9 at random moments, then the same command again: the answer is that of an unbroken run."""

import random
import time

import pytest

from harness import PATIENCE, finish, wait_for

pytestmark = pytest.mark.scans
KILLS = 8
UNITS = ("--unit-seconds", "0.05")


@pytest.fixture
def search(machine):
    """Some seconds of work, with factors at the start and further on."""
    return ("66362159", "100393", "--k", "1:1e12" if machine.on_gpu else "1:1e9")


class Witness:
    """Kills, and checks that what was done before each kill is never done again."""

    def __init__(self, machine, seed):
        self.machine, self.random = machine, random.Random(seed)
        self.done, self.kills = set(), 0

    def done_units(self):
        return set(self.machine.query("SELECT start, stop, lease FROM units WHERE state = 'done'"))

    def kill(self, victim, early):
        """Kills during start-up if `early`, and otherwise once there has been some progress."""
        if not early:
            wait_for(
                lambda: self.machine.count("units WHERE state = 'done'") > len(self.done)
                or self.machine.count("jobs WHERE finished_at")
            )
        time.sleep(self.random.uniform(0, 0.06))
        victim.kill()
        victim.wait(PATIENCE)
        if not early or self.done:
            self.kills += not self.machine.count("jobs WHERE finished_at")
            assert self.done <= self.done_units()
            self.done = self.done_units()

    def check(self, search, most_repeats):
        assert self.kills >= KILLS // 2, "the job ended too soon to test anything"
        broken = self.machine.json("status", "1", "--ledger", "divvy.db")
        unbroken = self.machine.run(*search, "--ledger", "unbroken.db")
        assert len(unbroken["factors"]) >= 6
        for key in ("complete", "factors", "canary"):
            assert broken[key] == unbroken[key]
        assert self.done <= self.done_units()
        assert self.machine.count("leases WHERE outcome IS NOT 'accepted'") <= most_repeats
        self.machine.check_ledger()


def test_killing_run(machine, search):
    witness = Witness(machine, 1)
    for kill in range(KILLS + 2):
        process = machine.start("run", "mersenne", *search, *UNITS, "--device", machine.device)
        witness.kill(process, early=kill < 2 or kill % 4 == 0)
    machine.run(*search)
    witness.check(search, most_repeats=2 * KILLS)  # the unit in hand and the next


def test_killing_the_worker(machine, search):
    # Leases outlast the test, so a restarted worker must get its units back without waiting.
    machine.serve(*UNITS, "--lease-seconds", "1e5")
    machine.add(*search)
    witness = Witness(machine, 2)
    for kill in range(KILLS):
        witness.kill(machine.worker(), early=kill % 4 == 3)
    finish(machine.worker())
    witness.check(search, most_repeats=2 * KILLS)


def test_killing_the_coordinator(machine, search):
    server = machine.serve(*UNITS)
    machine.add(*search)
    worker = machine.worker()
    witness = Witness(machine, 3)
    for kill in range(KILLS):
        witness.kill(server.process, early=kill % 4 == 3)
        server = machine.serve(*UNITS, port=server.port)
    finish(worker)
    witness.check(search, most_repeats=0)
