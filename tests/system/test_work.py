"""divvy serve, add and work together."""

import shutil
import signal
import time

import pytest

from harness import PATIENCE, factors_of, finish, k_range, open_candidates, wait_for
from mocks import proxy


@pytest.mark.gpu
@pytest.mark.scans
def test_the_two_factors_of_m55068203_at_69_bits(machine, server):
    job = machine.add("55068203", "--bits", "68:69")
    finish(machine.worker())
    status = machine.json("status", str(job))
    assert factors_of(status) == [
        ("M55068203", 298427651917591754167),
        ("M55068203", 379176692620495788247),
    ]
    assert status["canary"] == str(open_candidates(55068203, *k_range(55068203, 68, 69)))
    assert (status["complete"], status["other_factors"], status["units_rejected"]) == (True, [], 0)


@pytest.mark.scans
def test_workers_share_jobs(machine):
    server = machine.serve("--unit-seconds", "0.05")
    machine.add("7027303", "--k", "2e9:2.3e9")
    machine.add("67", "--bits", "1:30")
    for worker in [
        machine.worker("--name", "a"),
        machine.start("work", "--exit-when-idle", "--name", "b", "--device", "cpu:1"),
    ]:
        finish(worker)
    status = machine.json("status")
    assert [job["complete"] for job in status["jobs"]] == [True, True]
    assert status["jobs"][0]["canary"] == str(
        open_candidates(7027303, 2_000_000_000, 2_300_000_000)
    )
    assert sorted(factors_of(server.get("/v1/factors"))) == [
        ("M67", 193707721),
        ("M7027303", 31090234297428433),
    ]
    workers = server.get("/v1/workers")["workers"]
    assert sorted(worker["name"] for worker in workers) == ["a", "b"]
    assert sum(worker["units_done"] for worker in workers) == status["units_done"]
    machine.check_ledger()


def test_a_worker_waits_for_work_and_keeps_its_folder_to_itself(machine, server):
    worker = machine.start("work", "--device", "cpu:1", "--state", "state")
    wait_for(lambda: "waiting for work" in worker.log.read_text())
    second = machine.divvy("work", "--device", "cpu:1", "--state", "state")
    assert second.returncode == 2 and "another worker" in second.stderr
    machine.add("67", "--bits", "1:30")
    wait_for(lambda: server.get("/v1/jobs/1")["complete"])
    worker.terminate()
    finish(worker)


@pytest.mark.scans
def test_a_stopped_worker_gives_its_leases_back(machine, server):
    machine.add("140000041", "--bits", "90:91")
    worker = machine.worker()
    wait_for(lambda: server.get("/v1/jobs/1")["units_done"] >= 2)
    worker.terminate()
    assert worker.wait(PATIENCE) == 143
    status = server.get("/v1/jobs/1")
    assert (status["units_leased"], status["units_rejected"]) == (0, 0)


def test_a_vanished_workers_units_go_to_another(machine):
    server = machine.serve("--lease-seconds", "1", "--unit-seconds", "0.2")
    machine.add("66362159", "--k", "1:1e9")
    lost = machine.worker("--state", "lost")
    wait_for(lambda: server.get("/v1/jobs/1")["units_leased"])
    lost.kill()
    finish(machine.worker("--state", "other"))
    assert server.get("/v1/jobs/1")["canary"] == str(open_candidates(66362159, 1, 10**9))


def strand_a_result(machine, server, tries):
    """Leaves a killed worker whose spool holds the one result of job 1, and returns its file."""
    machine.add("100393", "--bits", "1:35")
    errors = [
        (200, b"<html>Sign in</html>"),
        (200, b"{}"),
        (502, b""),
        (404, b"Not found"),
        (500, b"<p>"),
    ]
    results = []

    def meddle(path, forward):
        if path != "/v1/results":
            return forward()
        results.append(path)
        return errors[len(results) % len(errors)]

    with proxy(server, meddle) as url:
        worker = machine.worker("--state", "state", "--server", url)
        wait_for(lambda: len(results) >= tries)
        worker.kill()
    [path] = (machine.folder / "state/spool").iterdir()
    return path


def test_a_result_stays_on_disk_until_it_is_acknowledged(machine, server):
    path = strand_a_result(machine, server, 5)
    finish(machine.worker("--state", "state"))
    assert machine.query("SELECT key, outcome FROM leases") == [(path.stem, "accepted")]
    assert not path.exists() and len(server.get("/v1/jobs/1")["factors"]) == 3


@pytest.mark.parametrize("damage", ["cut short", "a false factor"])
def test_a_damaged_result_is_done_again(machine, server, damage):
    path = strand_a_result(machine, server, 1)
    text = path.read_text()
    path.write_text(
        text[:40] if damage == "cut short" else text.replace('"100393:8:0"', '"100393:7:0"')
    )
    worker = machine.worker("--state", "state")
    finish(worker)
    assert "warning" in worker.log.read_text() and machine.count("leases") == 2
    assert [factor for _, factor in factors_of(server.get("/v1/jobs/1"))] == [
        1606289,
        3011791,
        23038185641,
    ]


def test_another_coordinators_result_is_kept_for_it(machine, server):
    path = strand_a_result(machine, server, 1)
    machine.serve("--ledger", "other.db")
    finish(machine.worker("--state", "state"))
    assert path.exists()
    finish(machine.worker("--state", "state", "--server", server.url))
    assert not path.exists() and machine.count("leases") == 1


def test_two_copies_of_a_state_folder_are_told_apart_and_never_confirm_each_other(machine):
    server = machine.serve("--unit-seconds", "0.05", "--double-check", "100")
    token = machine.volunteer("ann")
    finish(machine.worker("--state", "original", DIVVY_TOKEN=token))
    shutil.copytree(machine.folder / "original", machine.folder / "copy")
    machine.add("66362159", "--k", "1:6e8")
    for worker in [
        machine.worker("--state", name, DIVVY_TOKEN=token) for name in ("original", "copy")
    ]:
        finish(worker)
    status = server.get("/v1/jobs/1")
    assert status["canary"] == str(open_candidates(66362159, 1, 6 * 10**8))
    assert status["work_checked"] == 0 and machine.count("sessions") == 3
    assert server.get("/v1/volunteers")["volunteers"][1]["units_done"] == status["units_done"]
    machine.check_ledger()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signalled_worker_reports_the_finished_part_of_its_unit(machine, number):
    server = machine.serve("--unit-seconds", "1000", "--lease-seconds", "1")
    machine.add("140000041", "--bits", "90:91")
    worker = machine.start("work", "--device", "cpu:1")
    wait_for(
        lambda: (job := server.get("/v1/jobs/1"))["progress"]
        > 9 * job["work_done"] / job["work"]
        > 0
    )
    worker.send_signal(number)
    finish(worker)
    assert machine.count("leases WHERE start < reached AND reached < stop AND hits NOT NULL") == 1
    assert machine.count("leases WHERE held OR failed") == 0
    machine.check_ledger()


@pytest.mark.parametrize("signals, status", [(1, 0), (2, 130)])
def test_a_signalled_worker_does_not_wait_for_a_frozen_coordinator(machine, signals, status):
    server = machine.serve("--unit-seconds", "5")
    machine.add("140000041", "--bits", "90:91")
    worker = machine.start("work", "--device", "cpu:1", "--state", "state")
    wait_for(lambda: server.get("/v1/jobs/1")["units_done"] >= 2)
    server.process.send_signal(signal.SIGSTOP)
    worker.send_signal(signal.SIGINT)
    wait_for(lambda: "stopping" in worker.log.read_text())
    while signals > 1 and worker.poll() is None:
        worker.send_signal(signal.SIGINT)
        time.sleep(0.05)
    assert worker.wait(PATIENCE) == status and "timed out" not in worker.log.read_text()
    server.process.send_signal(signal.SIGCONT)
