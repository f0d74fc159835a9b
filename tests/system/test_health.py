"""A coordinator whose ledger is taken away, whose disk is full, or whose log is not read."""

import contextlib
import fcntl
import http.client
import os
import re
import signal
import socket
import sqlite3
import subprocess

import pytest

from harness import PATIENCE, TOKEN, Server, finish, wait_for
from mocks import ASK, JOB, ask, scan

pytestmark = pytest.mark.coordinator


def result_of(server, number):
    return scan(server.post("/v1/leases", ask(number, rates={"mersenne": 20}))["lease"])


def health(server):
    return server.call("GET", "/healthz")[0]


LOSSES = {
    "deleted": "rm data/divvy.db",
    "all deleted": "rm data/divvy.db*",
    "replaced": "mv backup.db data/divvy.db",
    "log deleted": "rm data/divvy.db-wal",
    "folder moved": "mv data elsewhere",
}


@pytest.mark.parametrize("loss", LOSSES)
def test_nothing_is_acknowledged_or_lost_once_the_ledger_is_gone(machine, loss):
    (machine.folder / "data").mkdir()
    server = machine.serve("--ledger", "data/divvy.db")
    server.post("/v1/jobs", JOB)
    assert machine.divvy("backup", "backup.db", "--ledger", "data/divvy.db").returncode == 0
    *early, late = (result_of(server, number) for number in range(4))
    assert all(server.post("/v1/results", each)["outcome"] == "accepted" for each in early)

    subprocess.run(LOSSES[loss], shell=True, cwd=machine.folder, check=True)
    status, refusal = server.call("POST", "/v1/results", late)
    assert (status, health(server)) == (503, 503) and "deleted, moved or" in refusal["error"]
    assert ("divvy.db-wal was" in refusal["error"]) == (loss == "log deleted")
    log = server.process.log
    rescue = wait_for(lambda: re.search(r"error .* saved in (\S+):", log.read_text()))
    server.process.kill()
    server.process.wait()

    if loss == "replaced":  # The old write-ahead log must not be applied to the new file.
        machine.check_ledger("data/divvy.db")
        assert machine.json("status", "--ledger", "data/divvy.db")["units_done"] == 0
    server = machine.serve("--ledger", rescue[1])
    assert server.get("/v1/status")["units_done"] == 3
    assert server.post("/v1/results", late)["outcome"] == "accepted"
    machine.check_ledger(rescue[1])


def test_an_idle_coordinator_saves_a_deleted_ledger_and_no_empty_one_takes_its_place(machine):
    server = machine.serve()
    server.post("/v1/jobs", JOB)
    (machine.folder / "divvy.db").unlink()
    server.process.terminate()
    finish(server.process)
    assert machine.json("status", "--ledger", "divvy.db.rescue")["job_count"] == 1
    again = machine.divvy("serve", "--listen", "127.0.0.1:0")
    assert again.returncode == 2 and "divvy.db.rescue has its work" in again.stderr


def test_a_ledger_that_is_moved_back_works_again(machine, server):
    server.post("/v1/jobs", JOB)
    result = result_of(server, 1)
    (machine.folder / "divvy.db").rename(machine.folder / "aside")
    wait_for(lambda: health(server) == 503)
    (machine.folder / "aside").rename(machine.folder / "divvy.db")
    wait_for(lambda: health(server) == 200)
    assert server.post("/v1/results", result)["outcome"] == "accepted"
    machine.check_ledger()


def test_health_fails_while_the_disk_is_full_and_recovers_with_no_call(machine):
    switches, env = machine.faults()
    server = machine.serve(**env)
    (switches / "full").touch()
    assert server.call("POST", "/v1/jobs", JOB)[0] == 503
    assert server.call("GET", "/v1/status")[0] == 200
    wait_for(lambda: "error the ledger's disk is full" in server.process.log.read_text())
    assert health(server) == 503
    (switches / "full").unlink()
    wait_for(lambda: health(server) == 200)
    wait_for(lambda: "the ledger is working again" in server.process.log.read_text())


@pytest.mark.parametrize("is_read_at_last", [False, True])
def test_a_log_that_no_one_reads_holds_nothing_up(machine, is_read_at_last):
    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    process = machine.start("serve", "--listen", "127.0.0.1:0", stderr=writing)
    os.close(writing)
    with open(reading) as log:
        server = Server(process, int(re.search(r":(\d+)$", log.readline())[1]))
        joined = 700 if is_read_at_last else 100  # The first is more than the queue holds.
        for number in range(joined):
            words = {"name": "n" * 100, "build": "b" * 100, "session": f"{number:032x}"}
            server.post("/v1/leases", {**ASK, **words})
        process.send_signal(signal.SIGTERM)
        text = log.read() if is_read_at_last else ""
        finish(process)
    if is_read_at_last:
        lost = re.search(r"warning the log was not read in time, and lost (\d+) lines", text)
        assert text.count("joined") + text.count("stopping") + int(lost[1]) == joined + 1


def test_an_idle_connection_is_closed_without_a_reply(machine):
    server = machine.serve("--patience", "0.3")
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port, PATIENCE)) as used:
        used.request("GET", "/v1/status")
        assert used.getresponse().read()
        with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as unused:
            assert (used.sock.recv(100), unused.recv(100)) == (b"", b"")


def test_reads_are_answered_while_a_change_holds_the_ledger(machine):
    switches, env = machine.faults()
    server = machine.serve("--patience", "1", **env)
    server.post("/v1/jobs", JOB)
    result_of(server, 1)
    for token in (TOKEN, None):
        assert server.call("GET", "/v1/jobs/1", token=token)[1]["units_leased"] == 1
    (switches / "stuck").touch()
    machine.start("add", "mersenne", "67", "--bits", "1:20")
    wait_for(lambda: health(server) == 503)
    for path in ("status", "jobs", "factors?job=1", "smallest-factors?job=1", "workers"):
        assert server.call("GET", f"/v1/{path}", token=None)[0] == 200
    assert server.call("GET", "/v1/jobs/1", token=None)[1]["units_leased"] == 1


def test_a_costly_read_counts_as_many_requests(machine):
    machine.run("67", "--bits", "1:20")
    with contextlib.closing(sqlite3.connect(machine.folder / "divvy.db")) as ledger:
        ledger.executescript(
            """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 10000)
            INSERT INTO findings (job, point, list, entry, ends_row, found_at)
            SELECT 1, zeroblob(24), 'factors', json_object('factor', i), 0, 0 FROM n"""
        )
    server = machine.serve("--request-rate", "2")  # That allows a burst of ten.
    statuses = [server.call("GET", "/v1/factors?limit=10000", token=None)[0] for _ in range(3)]
    assert statuses == [200, 429, 429]
    assert server.call("GET", "/v1/factors?limit=10000")[0] == 200


def test_a_large_body_counts_as_many_requests(machine):
    server = machine.serve("--request-rate", "2")
    token = machine.volunteer("eve")
    statuses = [server.call("POST", "/v1/results", b" " * 2**20, token)[0] for _ in range(2)]
    assert statuses == [400, 429]
