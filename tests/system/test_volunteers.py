"""Tokens, credit and the operator's commands."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import TOKEN, factors_of, finish, wait_for
from mocks import ASK, FACTORS, JOB, ask, park, scan

pytestmark = pytest.mark.coordinator


def say(machine, *words):
    done = machine.divvy(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_volunteer_may_only_work_until_revoked_and_no_token_is_kept(machine, server):
    token = machine.volunteer("Ann O'Neil")
    machine.add("140000041", "--bits", "90:91")
    for path in ("jobs", "jobs/1", "volunteers", "revocations", "pardons", "reopenings"):
        assert server.call("POST", f"/v1/{path}", JOB, token)[0] == 403
    row = "/v1/rows?job=1&row=140000041"  # it reads every unit of the row, under the ledger's lock
    assert [server.call("GET", row, token=each)[0] for each in (None, token)] == [403, 403]
    assert "is taken" in machine.divvy("token", "add", "Ann O'Neil").stderr
    worker = machine.worker(DIVVY_TOKEN=token)
    wait_for(lambda: server.get("/v1/volunteers")["volunteers"][1]["units_done"])
    assert token.encode() not in Path(f"/proc/{worker.pid}/cmdline").read_bytes()
    assert re.search(r"\d+ +1 +\d+ +32 +good +Ann O'Neil\n", say(machine, "token", "list"))

    say(machine, "token", "revoke", "Ann O'Neil")
    assert server.get("/v1/jobs/1")["units_leased"] == 0
    assert server.call("POST", "/v1/leases", ASK, token)[0] == 401
    worker.terminate()
    worker.wait()
    assert "revoked" in say(machine, "token", "list")
    assert server.call("GET", f"/v1/none?token={token}")[1]["error"].endswith("/v1/none")
    for path in filter(Path.is_file, machine.folder.rglob("*")):
        assert not re.search(f"{token}|{TOKEN}".encode(), path.read_bytes()), path

    renewed = machine.volunteer("Ann O'Neil")
    server.process.terminate()
    finish(server.process)
    server = machine.serve()
    assert server.post("/v1/leases", ASK, renewed)["lease"]
    assert server.call("POST", "/v1/leases", ASK, token)[0] == 401
    machine.check_ledger()


def test_lost_replies_do_not_use_up_a_volunteers_leases(machine, server):
    token = machine.volunteer("ann", "--leases", "2")
    server.post("/v1/jobs", JOB)
    assert len({server.post("/v1/leases", ASK, token)["lease"]["id"] for _ in range(100)}) == 1
    assert server.post("/v1/leases", ask(2), token)["lease"]
    assert server.post("/v1/leases", ask(3), token) == {
        "lease": None,
        "idle": False,
        "capped": True,
    }
    assert server.post("/v1/leases", ask(3))["lease"]


def test_a_result_sent_many_times_at_once_is_credited_once(machine, server):
    token = machine.volunteer("ann")
    server.post("/v1/jobs", JOB)
    result = scan(server.post("/v1/leases", ask(1, driver="580.1"), token)["lease"])
    with ThreadPoolExecutor(12) as pool:
        replies = pool.map(lambda _: server.post("/v1/results", result, token), range(24))
        assert {reply["outcome"] for reply in replies} == {"accepted"}
    assert server.call("POST", "/v1/results", {**result, "canary": "1"}, token)[0] == 409
    credit = {"mersenne": server.get("/v1/jobs/1")["work_done"]}
    [worker], ann = (
        server.get("/v1/workers")["workers"],
        server.get("/v1/volunteers")["volunteers"][1],
    )
    assert (worker["volunteer"], worker["units_done"], worker["credit"]) == ("ann", 1, credit)
    assert (ann["units_done"], ann["credit"]) == (1, credit)
    assert '"build":"test","canary"' in (exported := say(machine, "export"))
    assert '"driver":"580.1"' in exported and '"model":"Python"' in exported
    machine.check_ledger()


def test_expiry_heartbeats_and_results_race_to_one_end(machine):
    server = machine.serve("--lease-seconds", "0.01")
    server.post("/v1/jobs", {**JOB, "k": "1:120000"})

    def work(number):
        while lease := server.post("/v1/leases", ask(number, rates={"mersenne": 30}))["lease"]:
            result, beat = scan(lease), {"leases": [{"id": lease["id"], "work": 1, "rate": 1}]}
            beats = [pool.submit(server.post, "/v1/heartbeats", beat) for _ in range(3)]
            assert server.post("/v1/results", result)["outcome"] in ("accepted", "superseded")
            assert all("lost" in each.result() for each in beats)

    with ThreadPoolExecutor(16) as pool:
        while not server.get("/v1/jobs/1")["complete"]:
            list(pool.map(work, range(1, 7)))
    assert [factor for _, factor in factors_of(server.get("/v1/jobs/1"))] == FACTORS
    machine.check_ledger()


def test_jobs_are_paused_ranked_cancelled_and_resumed(machine, server):
    for p in ("100393", "100403", "100411"):
        machine.add(p, "--k", "1:1e9")
    numbers = iter(range(1, 99))

    def next_job():
        return (server.post("/v1/leases", ask(next(numbers)))["lease"] or {}).get("job")

    assert next_job() == 1
    assert say(machine, "job", "pause", "1").endswith("is paused, at priority 0.\n")
    assert next_job() == 2
    say(machine, "job", "priority", "3", "5")
    assert next_job() == 3
    say(machine, "job", "cancel", "3")
    assert [job["units_leased"] for job in server.get("/v1/jobs")["jobs"]] == [1, 1, 0]
    say(machine, "job", "resume", "1")
    say(machine, "job", "priority", "1", "--", "-1")
    assert next_job() == 2
    say(machine, "job", "pause", "2")
    assert next_job() == 1
    say(machine, "job", "pause", "1")
    assert server.post("/v1/leases", ASK) == {"lease": None, "idle": True}
    assert "[cancelled]  [priority 5]" in say(machine, "status")
    assert ") is paused: " in say(machine, "status", "1")
    machine.check_ledger()


@pytest.mark.parametrize("option", ["model", "driver", "build"])
def test_two_hosts_with_one_bug_are_both_rejected_and_their_work_is_reopened(
    machine, server, option
):
    server.post("/v1/jobs", JOB)
    for number, kind in ((1, "faulty"), (2, "sound"), (3, "faulty")):
        lease = server.post("/v1/leases", ask(number, **{option: kind}))["lease"]
        assert server.post("/v1/results", scan(lease))["outcome"] == "accepted"
    for number in (1, 3):
        result = scan(server.post("/v1/leases", ask(number, **{option: "faulty"}))["lease"])
        assert server.post("/v1/results", {**result, "hits": []})["outcome"] == "rejected"
    assert say(machine, "job", "reopen", "2", f"--{option}", "faulty") == "Reopened 0 units.\n"
    assert say(machine, "job", "reopen", f"--{option}", "faulty") == "Reopened 2 units.\n"
    assert [worker["units_done"] for worker in server.get("/v1/workers")["workers"]] == [0, 1, 0]
    machine.check_ledger()
    finish(machine.worker())
    assert [factor for _, factor in factors_of(server.get("/v1/jobs/1"))] == FACTORS
    machine.check_ledger()


def test_many_units_are_reopened_with_no_coordinator_running(machine, server):
    token = machine.volunteer("ann")
    server.post("/v1/jobs", JOB)
    for _ in range(450):
        lease = server.post("/v1/leases", ask(1, rates={"mersenne": 0.1}), token)["lease"]
        server.post("/v1/results", scan(lease), token)
    words = ("job", "reopen", "--volunteer", "ann", "--ledger", "divvy.db")
    assert "another divvy" in machine.divvy(*words).stderr
    server.process.terminate()
    finish(server.process)
    assert say(machine, *words) == "Reopened 450 units.\n"
    assert machine.count("units") == 1
    machine.check_ledger()


def test_a_parked_unit_and_a_quarantined_worker_are_shown(machine, server):
    server.post("/v1/jobs", JOB)
    park(server, "too \x1b[2Jhot")
    assert "[1 parked]" in say(machine, "status")
    assert "resumed: 100393:0 to 100393:30001 (too ?[2Jhot)\n" in say(machine, "status", "1")
    assert "1 quarantined" in say(machine, "token", "list")
    assert server.call("POST", "/v1/leases", ask(1))[0] == 403
    say(machine, "token", "pardon", "operator")
    say(machine, "job", "resume", "1")
    assert server.post("/v1/leases", ask(1))["lease"]["begin"] == "100393:0"
    machine.check_ledger()
