"""Real processes under every fault at once end with the answer of an unbroken run.

$DIVVY_CHAOS_KILLS sets how long it goes on. The seed fixes the faults, but not their timing.
"""

import collections
import os
import random
import time

import pytest

from harness import finish, wait_for
from mocks import proxy

pytestmark = pytest.mark.coordinator
KILLS = int(os.environ.get("DIVVY_CHAOS_KILLS", 20))
SERVE = ("--unit-seconds", "0.03", "--lease-seconds", "1", "--double-check", "20")

# The last job is far too long to end before the faults do, and is cancelled then.
SEARCHES = [
    ("trimod", "--primes", f"0:{KILLS}e6", "--offset=-30:30"),
    ("mersenne", "2:200", "--bits", "1:30", "--stop-after-factor"),
    ("mersenne", "66362159", "100393", "--k", f"1:{KILLS}e7"),
]


class Network:
    """Loses requests and replies, and delivers requests twice. It notes what was acknowledged."""

    def __init__(self):
        self.random, self.is_calm = random.Random(2), False
        self.acknowledged, self.counts = set(), collections.Counter()

    def meddle(self, path, forward):
        fate = self.random.choice(["lost", "unanswered", "repeated"] + 17 * ["delivered"])
        fate = "delivered" if self.is_calm else fate
        self.counts[fate] += 1
        if fate == "lost":
            return None
        if fate == "repeated":
            forward()
        status, reply = forward()
        if b'"accepted"' in reply:
            self.acknowledged.add(reply.split(b'"')[3].decode())
        return None if fate == "unanswered" else (status, reply)


def test_chaos(machine):
    chance, network = random.Random(1), Network()
    switches, envs = zip(*(machine.faults(name) for name in ("coordinator", "ann", "bob")))
    server = machine.serve(*SERVE, **envs[0])
    tokens = {number: machine.volunteer(switches[number].name) for number in (1, 2)}
    for search, *words in SEARCHES:
        machine.add(*words, search=search)
    endless = machine.add("140000041", "--bits", "90:91")

    with proxy(server, network.meddle) as url:

        def start(number):
            if not number:
                return machine.serve(*SERVE, port=server.port, **envs[0]).process
            words = ("--device", "cpu:1", "--server", url, "--state", f"state-{number}")
            return machine.start(
                "work", "--exit-when-idle", *words, DIVVY_TOKEN=tokens[number], **envs[number]
            )

        processes = [server.process, start(1), start(2)]
        for _ in range(KILLS):
            fault = chance.choice(switches) / chance.choice(["full", "late", "early", "slow"])
            time.sleep(chance.uniform(0, 0.4))
            fault.touch()
            time.sleep(chance.uniform(0, 0.3))
            victim = chance.randrange(3)
            network.counts["kills while unfinished"] += machine.count("jobs WHERE finished_at") < 3
            processes[victim].kill()
            processes[victim].wait()
            fault.unlink()
            processes[victim] = start(victim)

        network.is_calm = True
        wait_for(lambda: not machine.divvy("job", "cancel", str(endless)).returncode)
        for number in (1, 2):  # a worker whose disk was full as it started has given up
            processes[number].kill()
            processes[number].wait()
        for worker in [start(1), start(2)]:
            finish(worker, patience=KILLS)

    stored = {key for key, in machine.query("SELECT key FROM leases WHERE outcome = 'accepted'")}
    assert network.acknowledged and network.acknowledged <= stored
    assert machine.count("leases WHERE failed OR withdrawn NOT NULL") == 0
    for job, (search, *words) in enumerate(SEARCHES, 1):
        broken = machine.json("status", str(job))
        unbroken = machine.run(*words, "--ledger", "unbroken.db", search=search)
        for key in ("complete", "canary", "factors", "primes", "smallest_factors", "offsets"):
            assert broken.get(key) == unbroken.get(key)
    machine.check_ledger()
    print(f"{KILLS} kills, {len(stored)} results, {dict(network.counts)}")
