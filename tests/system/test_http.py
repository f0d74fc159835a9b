"""The coordinator's routes, as docs/protocol.md describes them."""

import json
import re
import resource
import socket
import stat

import pytest

from harness import TOKEN, factors_of, finish, wait_for
from mocks import ASK, JOB, scan

pytestmark = pytest.mark.coordinator
RESULT = {"lease": "c" * 32, "reached": "100393:5", "canary": "1", "hits": [], "seconds": 1}


def test_a_worker_written_from_the_docs_finishes_a_job(server):
    assert server.post("/v1/jobs", JOB) == {"id": 1, "created": True}
    assert server.post("/v1/jobs", JOB) == {"id": 1, "created": False}
    while lease := (reply := server.post("/v1/leases", ASK))["lease"]:
        beat = {"leases": [{"id": lease["id"], "work": 100, "rate": 500}]}
        assert server.post("/v1/heartbeats", beat) == {"lost": []}
        assert (
            server.get("/v1/jobs/1")["rate"]
            == server.get("/v1/workers")["workers"][0]["rate"]
            == 500
        )
        assert server.post("/v1/results", scan(lease))["outcome"] == "accepted"
    assert reply["idle"] is True
    status = server.get("/v1/jobs/1")
    assert (status["complete"], status["progress"], status["units_done"]) == (True, 1, 4)
    assert [factor for _, factor in factors_of(status)] == [1606289, 3011791, 23038185641]
    assert server.get("/v1/status")["factor_count"] == 3
    assert server.get("/healthz") == {"ok": True}


def test_a_false_factor_is_refused_and_no_ringer_is_given_away(machine, server):
    server.post("/v1/jobs", JOB)
    result = scan(server.post("/v1/leases", ASK)["lease"])
    reply = server.post("/v1/results", {**result, "hits": ["100393:20:0"]})
    assert reply["outcome"] == "rejected" and "100393:20" in reply["reason"]
    result = scan(server.post("/v1/leases", ASK)["lease"])
    assert server.post("/v1/results", {**result, "hits": []})["reason"] == "a ringer is missing"
    assert server.call("POST", "/v1/results", result)[0] == 409
    status = server.get("/v1/jobs/1")
    assert (status["factors"], status["canary"], status["units_rejected"]) == ([], "0", 2)
    wait_for(lambda: "a ringer is missing" in server.process.log.read_text())
    log = server.process.log.read_text()
    assert set(re.findall(r"100393:\d+", log)) == {"100393:20"} and TOKEN not in log


def test_a_worker_gets_only_searches_and_jobs_that_it_names(server):
    server.post("/v1/jobs", JOB)
    server.post("/v1/jobs", {**JOB, "k": "1:9"})
    assert server.post("/v1/leases", {**ASK, "rates": {"other": 1}}) == {
        "lease": None,
        "idle": True,
    }
    assert server.post("/v1/leases", {**ASK, "job": 2})["lease"]["job"] == 2
    assert server.post("/v1/leases", {**ASK, "job": 2, "device": "cpu:2"}) == {
        "lease": None,
        "idle": False,
    }


BAD_POSTS = [
    ("jobs", b"", 400, "malformed JSON"),
    ("jobs", b'{"search": ', 400, "malformed JSON"),
    ("jobs", b"[]", 400, "expected an object"),
    ("jobs", b'{"a": 1\0}', 400, "NUL"),
    ("jobs", b'{"a": "\xff"}', 400, "malformed JSON"),
    ("jobs", b'{"a": 1, "a": 2}', 400, "duplicate"),
    ("jobs", b"[" * 100000, 400, "depth"),
    ("jobs", b'{"a": ' + b"[" * 8 + b"]" * 8 + b"}", 400, "depth is over 8"),
    ("jobs", b'{"a": [' + b"{}," * 300000 + b"{}]}", 400, "over 11000 values"),
    ("jobs", {**JOB, "k": '\\"' + "[," * 20000}, 400, "k range"),
    ("jobs", b" " * (2**20 + 1), 413, "over 1048576 bytes"),
    ("jobs", b" " * 20_000_000, 413, "over 1048576 bytes"),
    ("jobs", [b" " * 2**16] * 40, 413, "over 1048576 bytes"),  # sent in chunks
    ("jobs", {}, 400, '"search" is missing'),
    ("jobs", {**JOB, "exponents": ["100395"]}, 400, "the factor 3"),
    ("jobs", {**JOB, "exponents": [67]}, 400, "strings"),
    ("jobs", {**JOB, "k": 5}, 400, '"k" must be a string'),
    ("jobs", {**JOB, "k": "1:2^128"}, 400, "past 2^128"),
    ("jobs", {**JOB, "stop_after_factor": "yes"}, 400, "true or false"),
    ("jobs", {**JOB, "stop": True}, 400, "no keys but"),
    ("leases", {**ASK, "session": "x"}, 400, '"session"'),
    ("leases", {**ASK, "name": "x" * 200}, 400, '"name"'),
    ("leases", {**ASK, "rates": {"mersenne": -1}}, 400, '"mersenne"'),
    ("leases", {**ASK, "holding": [5]}, 400, '"holding"'),
    ("leases", {**ASK, "job": 1.0}, 400, '"job"'),
    ("heartbeats", {"leases": [{}]}, 400, '"id" is missing'),
    ("results", RESULT, 404, "no lease"),
    ("results", {**RESULT, "canary": 1}, 400, '"canary"'),
    ("results", {**RESULT, "reached": f"{2 ** 64}:0"}, 400, '"reached"'),
    ("results", {**RESULT, "hits": ["5:2:0", "5:1:0"]}, 400, "ascending"),
    ("results", {**RESULT, "hits": ["5:1:0"] * 10001}, 400, "at most 10000"),
    ("jobs/1", {"state": "paused"}, 404, "no job 1"),
    ("jobs/1", {"state": "gone"}, 400, '"state"'),
    ("jobs/1", {"priority": 2**40}, 400, '"priority"'),
    ("reopenings", {}, 400, "whose work"),
    ("reopenings", {"model": "x", "gpu": "y"}, 400, "not known"),
    ("reopenings", {"volunteer": "x"}, 404, "no volunteer 'x'"),
    ("volunteers", {"name": "", "token_hash": "a" * 32}, 400, "needs a name"),
    ("volunteers", {"name": "operator", "token_hash": "a" * 32}, 409, "is taken"),
    ("revocations", {"name": "operator"}, 400, "operator's token"),
    ("status", {}, 404, "no route"),
]


def test_a_bad_request_is_refused_and_changes_nothing(machine, server):
    for route, body, status, cause in BAD_POSTS:
        answer = server.call("POST", f"/v1/{route}", body)
        assert answer[0] == status and cause in answer[1]["error"], (route, cause, answer)
    for path, status in [
        ("/v1/jobs/1", 404),
        ("/v1/jobs/x", 404),
        ("/v1/jobs/" + "9" * 30, 404),
        ("/v1/%ff", 404),
        ("/v1/jobs?limit=0", 400),
        ("/v1/factors?after=x", 400),
    ]:
        assert server.call("GET", path)[0] == status, path
    assert server.call("DELETE", "/v1/jobs")[0] == 405
    assert [machine.count(table) for table in ("jobs", "workers", "sessions", "leases")] == [0] * 4


@pytest.mark.parametrize("token", [None, "wrong", TOKEN[:-1], TOKEN + "x"])
def test_every_post_needs_the_token(machine, server, token):
    for route, body in [
        ("jobs", JOB),
        ("leases", ASK),
        ("heartbeats", {"leases": []}),
        ("results", RESULT),
    ]:
        assert server.call("POST", f"/v1/{route}", body, token)[0] == 401
    added = machine.divvy("add", "mersenne", "67", "--bits", "1:20", DIVVY_TOKEN=token)
    worked = machine.divvy("work", "--device", "cpu:1", DIVVY_TOKEN=token)
    assert added.returncode == worked.returncode == 2
    assert "token" in added.stderr and "token" in worked.stderr.splitlines()[-1]
    assert machine.count("jobs") == machine.count("workers") == 0


def test_serve_makes_a_private_token_that_lasts_and_is_found(machine):
    del machine.env["DIVVY_TOKEN"]
    server = machine.serve()
    path = machine.folder / "divvy.db.token"
    token = path.read_text()
    assert (
        stat.S_IMODE(path.stat().st_mode) == 0o600
        and token.strip() not in server.process.log.read_text()
    )
    server.process.terminate()
    finish(server.process)
    machine.serve()
    assert path.read_text() == token and machine.add("67", "--bits", "1:20") == 1


def test_add_may_start_before_the_coordinators_first_start(machine):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    del machine.env["DIVVY_TOKEN"]
    add = machine.start("add", "mersenne", "67", "--bits", "1:20", "--server", f"127.0.0.1:{port}")
    machine.serve(port=port)
    finish(add)
    assert machine.count("jobs") == 1


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_token_file_is_read_however_it_was_saved(machine, server, encoding):
    (machine.folder / "token").write_bytes(f" {TOKEN} \r\n\r\n".encode(encoding))
    done = machine.divvy(
        "add", "mersenne", "67", "--bits", "1:20", "--token-file", "token", DIVVY_TOKEN="no"
    )
    assert (done.returncode, done.stdout) == (0, "1\n")


def test_a_token_cannot_carry_a_header(machine, server):
    done = machine.divvy(
        "add", "mersenne", "67", "--bits", "1:20", DIVVY_TOKEN=f"{TOKEN}\r\nX-A: b"
    )
    assert done.returncode == 2 and "token alone" in done.stderr and TOKEN not in done.stderr


def test_a_workers_name_stays_text(server):
    server.post("/v1/leases", {**ASK, "name": "é'); DROP TABLE jobs; --%s\n\x1b[2J"})
    [worker] = server.get("/v1/workers")["workers"]
    assert worker["name"] == "é'); DROP TABLE jobs; --%s??[2J"
    assert ASK["identity"] not in json.dumps(worker)
    assert worker["name"] in server.process.log.read_text()


def test_lists_come_in_pages(machine):
    machine.run("11:30", "--bits", "1:20")
    for p in ("37", "41"):
        machine.run(p, "--bits", "1:20")
    server = machine.serve()
    for path, key, total in [
        ("/v1/jobs?", "jobs", 3),
        ("/v1/factors?", "factors", 9),
        ("/v1/factors?job=1&", "factors", 7),
        ("/v1/jobs/1?", "factors", 7),
    ]:
        items, after = [], 0
        while after is not None:
            page = server.get(f"{path}limit=2&after={after}")
            items, after = items + page[key], page["next"]
        assert items == server.get(path)[key] and len(items) == total


def test_a_job_of_any_width_is_one_row(machine, server):
    machine.add("2:2^64", "--bits", "1:128")
    assert machine.count("units") == 1
    assert server.post("/v1/leases", ASK)["lease"]["begin"] == "2:0"


def test_the_ledger_is_strict_and_has_one_writer(machine, server):
    assert machine.query("PRAGMA journal_mode") == [("wal",)]
    tables = machine.query("SELECT sql FROM sqlite_schema WHERE type = 'table'")
    assert tables and all(") STRICT" in sql for sql, in tables)
    (machine.folder / "alias.db").symlink_to("divvy.db")
    second = machine.divvy("serve", "--ledger", "alias.db", "--listen", "127.0.0.1:0")
    assert second.returncode == 2 and "another divvy" in second.stderr
    taken = machine.divvy("serve", "--ledger", "other.db", "--listen", f"127.0.0.1:{server.port}")
    assert (
        taken.returncode == 1
        and "in use" in taken.stderr
        and not (machine.folder / "other.db").exists()
    )


def test_a_full_disk_refuses_the_result_and_takes_it_later(machine, server):
    server.post("/v1/jobs", JOB)
    result = scan(server.post("/v1/leases", ASK)["lease"])
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (8192, usual[1]))
    assert server.call("POST", "/v1/results", result)[0] == 503
    assert server.get("/v1/jobs/1")["units_leased"] == 1
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
    assert server.post("/v1/results", result)["outcome"] == "accepted"
    machine.check_ledger()
