"""--on-factor: the operator's program, and what becomes of its runs when things go wrong."""

import json
import os
import signal

import pytest

from harness import factors_of, finish, wait_for
from mocks import ASK, FACTORS, JOB, scan

pytestmark = pytest.mark.coordinator

HOOK = "./on $(factor); echo"  # a shell would make three things of it
NOTE = 'echo "$#" "$@" >> heard\n'
WAIT = "for i in $(seq 3000); do [ -e go ] && break; sleep 0.05; done\n"


def hook(machine, script):
    path = machine.folder / HOOK
    path.write_text(f"#!/bin/sh\n{script}")
    path.chmod(0o755)
    return "--on-factor", HOOK


def heard(machine):
    path = machine.folder / "heard"
    lines = [line.split() for line in path.read_text().splitlines()] if path.exists() else []
    assert all(line[0] == "2" for line in lines)
    return [(number, int(factor)) for _, number, factor in lines]


def find_three_factors(server):
    server.post("/v1/jobs", JOB)
    lease = server.post("/v1/leases", {**ASK, "rates": {"mersenne": 1e6}})["lease"]
    assert server.post("/v1/results", scan(lease))["outcome"] == "accepted"
    return [("M100393", factor) for factor in FACTORS]


def test_run_announces_each_new_factor_once_and_keeps_its_output_clean(machine):
    option = hook(machine, f"{NOTE}echo noise; env > env; ls -l /proc/$$/fd > files")
    machine.run("11", "--bits", "1:9")
    status = machine.run("2:60", "--bits", "1:16", *option)
    new = [factor for factor in factors_of(status) if factor[0] != "M11"]
    assert sorted(heard(machine)) == sorted(new) and ("M11", 23) in factors_of(status)
    machine.run("2:60", "--bits", "1:16", *option)
    assert len(heard(machine)) == len(new)

    env = dict(line.partition("=")[::2] for line in (machine.folder / "env").open())
    last = json.loads(env["DIVVY_FACTOR"])
    assert (last["number"], int(last["factor"]), last["job"]) == (*heard(machine)[-1], 2)
    assert "DIVVY_TOKEN" not in env and "divvy.db" not in (machine.folder / "files").read_text()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_program_that_hangs_holds_nothing_up_and_no_factor_is_lost(machine, ending):
    option = hook(machine, f"echo $$ > started\n{WAIT}{NOTE}")
    server = machine.serve(*option)
    found = find_three_factors(server)
    started = machine.folder / "started"
    child = int(wait_for(lambda: started.exists() and started.read_text()))
    assert server.get("/v1/jobs/1")["complete"] and machine.add("67", "--bits", "1:9") == 2
    server.process.send_signal(ending)
    server.process.wait()
    if ending == signal.SIGKILL:
        os.killpg(child, signal.SIGKILL)  # as a loss of power would
    else:
        assert (
            not os.path.exists(f"/proc/{child}") and "still waits" in server.process.log.read_text()
        )
    assert heard(machine) == []

    (machine.folder / "go").touch()
    server = machine.serve(*option)
    wait_for(lambda: machine.count("unannounced") == 0)
    assert heard(machine) == found
    server.process.terminate()
    finish(server.process)
    machine.check_ledger()


@pytest.mark.parametrize(
    "script, cause",
    [("exit 3", "exited with status 3"), (WAIT, "took too long")],
    ids=["3", "hang"],
)
def test_a_run_that_fails_is_logged_and_the_next_goes_on(machine, script, cause):
    limit = ("--on-factor-seconds", "0.1") if script == WAIT else ()
    server = machine.serve(*hook(machine, script), *limit)
    find_three_factors(server)
    wait_for(lambda: machine.count("unannounced") == 0)
    log = server.process.log.read_text()
    assert log.count(f" error --on-factor {cause}") == 3 and f"{FACTORS[2]} of M100393" in log


def test_factors_wait_for_a_program_that_cannot_start(machine):
    option = hook(machine, "")
    (machine.folder / HOOK).write_text(NOTE)
    done = machine.divvy("run", "mersenne", "11", "--bits", "1:9", "--device", "cpu:1", *option)
    assert done.returncode == 0 and "needs a #! line" in done.stderr and heard(machine) == []
    machine.run("11", "--bits", "1:9", *hook(machine, NOTE))
    assert heard(machine) == [("M11", 23), ("M11", 89)]


@pytest.mark.parametrize(
    "words, cause",
    [
        (["--on-factor", "./missing"], "no such program"),
        (["--on-factor", "echo found"], "with no arguments"),
        (["--on-factor", "/etc/passwd"], "not executable"),
        (["--on-factor-seconds", "5"], "goes with --on-factor"),
    ],
)
def test_a_program_that_is_not_there_is_refused_at_once(machine, words, cause):
    for command in (["serve", "--listen=127.0.0.1:0"], ["run", "mersenne", "11", "--bits=1:9"]):
        done = machine.divvy(*command, *words)
        assert done.returncode == 2 and cause in done.stderr
    assert not list(machine.folder.iterdir())
