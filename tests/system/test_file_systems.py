"""Ledgers and state folders on network file systems, and in folders that cannot be written to."""

import fcntl
import os
import shutil

import pytest

from harness import factors_of, finish, wait_for

JOB = ("67", "--bits", "1:30")
ANSWER = [("M67", 193707721)]


def mount(machine, kind):
    """Makes every process of the machine lock files as that kind of file system does."""
    folder, env = machine.faults()
    (folder / kind).touch()
    machine.env.update(env)


@pytest.mark.parametrize("kind", ["nfs", "no-flock"])
def test_a_ledger_works_and_keeps_out_a_second_writer(machine, kind):
    mount(machine, kind)
    assert factors_of(machine.run(*JOB)) == ANSWER
    machine.serve()
    machine.check_ledger()
    second = machine.divvy("run", "mersenne", *JOB)
    assert second.returncode == 2 and "another divvy is using the ledger" in second.stderr


def test_a_ledger_that_divvy_0_2_holds_is_left_alone(machine):
    with (machine.folder / "divvy.db").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another divvy is using the ledger" in machine.divvy("run", "mersenne", *JOB).stderr
    assert (machine.folder / "divvy.db").stat().st_size == 0


def test_a_ledger_that_cannot_be_locked_is_refused_with_the_cure(machine):
    mount(machine, "no-locks")
    done = machine.divvy("run", "mersenne", *JOB)
    assert done.returncode == 2
    assert "cannot lock the ledger" in done.stderr and "local disk" in done.stderr


def test_without_locks_a_worker_needs_only_a_folder_of_its_own(machine, server):
    job = machine.add(*JOB)
    mount(machine, "no-locks")
    refused = machine.divvy("work", "--device", "cpu:1")
    assert refused.returncode == 2 and "without locks, give each worker its own" in refused.stderr
    assert len(list((machine.folder / ".local/state/divvy").iterdir())) == 1
    finish(machine.worker("--state", "task-1"))
    assert factors_of(machine.json("status", str(job))) == ANSWER


def test_a_gimps_folder_without_flock_is_worked_with_a_warning(machine):
    mount(machine, "no-flock")
    (machine.folder / "worktodo.txt").write_text("Factor=N/A,100393,1,30\n")
    done = machine.divvy("gimps", ".", "--exit-when-idle", "--device", machine.device)
    assert done.returncode == 0 and "start no other divvy there" in done.stderr
    assert "1606289" in (machine.folder / "results.json.txt").read_text()


@pytest.mark.parametrize("endings", [[""], ["", "-wal"], ["", "-wal", "-shm"]], ids=len)
def test_a_ledger_in_a_read_only_folder_is_read_whole(machine, server, endings):
    """The coordinator was stopped, or it was killed and left all the work in its log."""
    machine.add(*JOB)
    finish(machine.worker())
    server.process.terminate() if endings == [""] else server.process.kill()
    wait_for(lambda: server.process.poll() is not None)
    (archive := machine.folder / "100% old? #1").mkdir()
    for ending in endings:
        shutil.copy(machine.folder / f"divvy.db{ending}", archive)
    before = {path: path.read_bytes() for path in archive.iterdir()}
    for path in (*before, archive):
        path.chmod(0o500)
    if os.geteuid() == 0:
        machine.program[:0] = ["setpriv", "--bounding-set=-dac_override"]

    ledger = ("--ledger", archive / "divvy.db")
    machine.check_ledger(archive / "divvy.db")
    assert factors_of(machine.json("status", "1", *ledger)) == ANSWER
    assert "193707721" in machine.divvy("export", *ledger).stdout
    assert machine.divvy("backup", "copy.db", *ledger).returncode == 0
    assert factors_of(machine.json("status", "1", "--ledger", "copy.db")) == ANSWER
    assert {path: path.read_bytes() for path in archive.iterdir()} == before
    archive.chmod(0o700)
