"""What the dashboard, Prometheus and `status --watch` read, and that it holds nothing up."""

import contextlib
import fcntl
import os
import pty
import re
import select
import socket
import sqlite3
import struct
import subprocess
import termios
import threading

import pytest

from harness import PATIENCE, ROOT, finish, wait_for
from mocks import ASK, FACTORS, JOB, ask, park, scan

pytestmark = pytest.mark.coordinator

CHECKED, DONE, PARKED, LEASED, OPEN = range(5)


def view(server, target):
    return server.get(f"/v1/views/{target}")


def metrics(server):
    lines = server.fetch("/metrics")[1].splitlines()
    return {
        name: float(value)
        for name, _, value in (line.rpartition(" ") for line in lines if line[0] != "#")
    }


def test_the_map_shows_each_state_where_it_is(machine):
    server = machine.serve("--double-check", "100")
    server.post("/v1/jobs", JOB)
    ann, bob = machine.volunteer("ann"), machine.volunteer("bob")
    park(server)  # the first quarter
    first = server.post("/v1/leases", ask(5), ann)["lease"]
    server.post("/v1/results", scan(first), ann)
    again = server.post("/v1/leases", ask(6, rates={"mersenne": 250}), bob)["lease"]
    assert again["begin"] == first["begin"]
    server.post("/v1/results", scan(again), bob)
    server.post("/v1/leases", ask(5), ann)

    chart = view(server, "map?job=1")
    [band] = chart["bands"]
    assert (band["first"], band["last"], chart["slice_axis"]) == ("100393", None, "k")
    assert (chart["edges"][0], chart["edges"][-1]) == ("1", "120000")
    wanted = [PARKED] * 16 + [CHECKED] * 8 + [DONE] * 8 + [LEASED] * 16 + [OPEN] * 16
    assert [cell.index(max(cell)) for cell in band["cells"]] == wanted
    assert all(sum(cell) == 1000 and max(cell) > 990 for cell in band["cells"])

    server.post("/v1/reopenings", {"volunteer": "ann"})
    wanted[16:48] = [OPEN] * 32
    wait_for(
        lambda: [c.index(max(c)) for c in view(server, "map?job=1")["bands"][0]["cells"]] == wanted
    )


def test_one_small_lease_shows_in_the_largest_job(machine, server):
    machine.add("1e6:1e18", "--bits", "100:128")
    machine.add("--primes", "0:1e19", search="trimod")
    for job, search in ((1, "mersenne"), (2, "trimod")):
        server.post("/v1/leases", ask(job, job=job, rates={search: 1}))
        cells = [cell for band in view(server, f"map?job={job}")["bands"] for cell in band["cells"]]
        assert cells[0] == [0, 0, 0, 1, 999] and cells[1:] == [[0, 0, 0, 0, 1000]] * len(cells[1:])


def test_the_views_and_metrics_agree_with_the_ledger(machine, server):
    server.post("/v1/jobs", JOB)
    tokens = {name: machine.volunteer(name) for name in ("ann", 'b"o\\b')}
    for number, (name, rate) in enumerate([("ann", 100), ('b"o\\b', 300)], 1):
        lease = server.post("/v1/leases", ask(number, rates={"mersenne": rate}), tokens[name])
        server.post("/v1/results", scan(lease["lease"]), tokens[name])
    for number in range(10, 22):
        server.post("/v1/leases", ask(number, name=f"Rig {number}%", rates={"mersenne": number}))
    job = server.get("/v1/jobs/1")

    [row] = view(server, "jobs")["jobs"]
    assert all(row[key] == pytest.approx(job[key]) for key in row.keys() & job.keys())
    assert sum(view(server, "history?span=day")["work"]["mersenne"]) == job["work_done"]
    found = [int(each["entry"]["factor"]) for each in view(server, "findings")["findings"]]
    assert found == FACTORS[1::-1]
    first, second = view(server, "workers"), view(server, "workers?skip=10")
    rates = [each["rate"] for each in first["workers"] + second["workers"]]
    assert (rates, first["next"], second["next"]) == ([*range(21, 9, -1), 0, 0], 10, None)
    assert [each["name"] for each in view(server, "workers?match=rig+12%25")["workers"]] == [
        "Rig 12%"
    ]
    ranked = view(server, "volunteers?search=mersenne")["volunteers"]
    assert [each["name"] for each in ranked] == ['b"o\\b', "ann", "operator"]
    assert ranked[0]["work"] == server.get("/v1/volunteers")["volunteers"][2]["credit"]["mersenne"]

    wanted = {
        "divvy_leases": 12,
        "divvy_factors": 2,
        "divvy_results_accepted_total": 2,
        'divvy_jobs{state="active"}': 1,
        'divvy_workers{standing="working"}': 12,
        'divvy_workers{standing="idle"}': 2,
        'divvy_search_work_rate{search="mersenne"}': sum(range(10, 22)),
        'divvy_job_work_done{job_id="1",search="mersenne"}': job["work_done"],
        r'divvy_volunteer_units_done{id="3",volunteer="b\"o\\b"}': 1,
    }
    served = metrics(server)
    assert {name: served[name] for name in wanted} == wanted
    assert (
        0
        < served["divvy_ledger_bytes"]
        < served["divvy_disk_bytes"]
        >= served["divvy_disk_free_bytes"]
    )
    manual = (ROOT / "docs/monitoring.md").read_text()
    names = {name.partition("{")[0].removeprefix("divvy_") for name in served}
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_more_leases_than_are_copied_at_once_are_all_counted(machine, server):
    machine.add("140000041", "--bits", "90:91")
    server.post("/v1/leases", ASK)
    server.process.kill()
    server.process.wait()
    with contextlib.closing(sqlite3.connect(machine.folder / "divvy.db")) as ledger:
        ledger.executescript(
            """WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n LIMIT 999)
        INSERT INTO leases (key, job, start, stop, worker, session, setup, leased_at, held,
            exhaustive, tag_width, tags, ringers)
        SELECT i, 1, start, stop, 1, 1, 1, 0, 1, 0, 0, tags, ringers FROM n, leases"""
        )
    assert view(machine.serve(), "summary")["units_leased"] == 1000


def test_the_views_answer_while_the_ledger_is_stuck(machine):
    switches, env = machine.faults()
    server = machine.serve("--patience", "1", **env)
    server.post("/v1/jobs", JOB)
    server.post("/v1/leases", ASK)
    assert metrics(server)["divvy_ledger_stuck"] == 0
    (switches / "stuck").touch()
    posts = [{**JOB, "k": f"1:{end}"} for end in range(100, 120)]  # more than there are threads
    callers = [threading.Thread(target=server.post, args=("/v1/jobs", each)) for each in posts]
    for caller in callers:
        caller.start()
    wait_for(lambda: metrics(server)["divvy_ledger_stuck"] == 1)
    assert view(server, "workers")["workers"][0]["standing"] == "working"
    assert view(server, "map?job=1")["job"] == 1
    (switches / "stuck").unlink()
    for caller in callers:
        caller.join()

    (switches / "full").touch()
    assert server.call("POST", "/v1/leases", ask(2))[0] == 503
    wait_for(lambda: metrics(server)["divvy_ledger_failures_total"] == 1)


def test_a_view_is_made_once_for_many_readers_whatever_they_add_to_its_address(server):
    def is_unchanged(number):
        before = view(server, f"summary?x={number}")
        server.post("/v1/jobs", {**JOB, "k": f"1:{100 + number}"})
        return view(server, f"summary?match={number}&skip={number}") == before

    assert any(is_unchanged(number) for number in range(50))
    wait_for(
        lambda: view(server, "summary")["jobs"]["active"] == server.get("/v1/status")["job_count"]
    )


def test_more_queries_than_the_cache_holds_each_get_their_own_answer(server):
    server.post("/v1/jobs", JOB)
    for skip in range(300):
        assert len(view(server, f"jobs?skip={skip % 150}")["jobs"]) == (skip % 150 == 0)


def test_an_older_ledger_gets_its_history_from_its_results(machine):
    with contextlib.closing(sqlite3.connect(machine.folder / "divvy.db")) as ledger:
        ledger.executescript((ROOT / "tests/ledgers/2.sql").read_text())
        ledger.executescript("UPDATE leases SET judged_at = unixepoch() - 7200 WHERE judged_at")
    server = machine.serve()
    [(accepted,)] = machine.query("SELECT total(work) FROM leases WHERE outcome = 'accepted'")
    assert view(server, "history")["work"] == {}
    day = view(server, "history?span=day")["work"]
    assert sum(map(sum, day.values())) == pytest.approx(accepted) and accepted > 0
    server.process.terminate()
    finish(server.process)
    assert [path.name for path in machine.folder.glob("divvy.db*")] == ["divvy.db"]


def test_readers_keep_their_connections_only_while_there_is_room(machine):
    server = machine.serve("--connections", "20")
    assert server.fetch("/v1/views/summary")[0].headers["Connection"] is None
    with contextlib.ExitStack() as stack:
        for _ in range(10):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        wait_for(lambda: server.fetch("/v1/views/summary")[0].headers["Connection"] == "close")


def test_a_bad_query_is_named(server):
    for target, status, cause in [
        ("jobs?skip=-1", 400, "skip="),
        ("jobs?job=0", 400, "job="),
        ("jobs?job=4", 404, "no job 4"),
        ("map?job=4", 404, "no job 4"),
        ("map?job=" + "9" * 50, 400, "job="),
        ("history?span=week", 400, "hour, day"),
        ("volunteers?search=%ff", 400, "unknown search"),
        ("jobs/", 404, "no route"),
    ]:
        answer = server.call("GET", f"/v1/views/{target}")
        assert answer[0] == status and cause in answer[1]["error"], (target, answer)
    assert view(server, "findings?match=%ff%00'--")["findings"] == []
    assert server.call("POST", "/v1/views/jobs", JOB)[0] == 404


def test_a_private_coordinator_serves_its_page_and_nothing_of_its_search(machine):
    server = machine.serve("--private", "--prefix", "/divvy")
    for path in ("/", "/?from=mail", "/divvy/", "/divvy/dashboard/main.js"):
        reply, _ = server.fetch(path, token=None)
        assert (
            reply.status == 200 and "default-src 'none'" in reply.headers["Content-Security-Policy"]
        )
    assert server.fetch("/divvy", token=None)[0].headers["Location"] == "/divvy/"
    for path in ("/metrics", "/v1/views/summary"):
        assert [server.fetch(path, **token)[0].status for token in ({}, {"token": None})] == [
            200,
            401,
        ]
    assert server.fetch("/dashboard/../divvy.db")[0].status == 404


def test_status_is_a_table_and_watch_follows_a_job_to_its_end(machine, server):
    server.post("/v1/jobs", JOB)
    machine.add("67", "--bits", "1:9")
    lease = server.post("/v1/leases", ask(1, rates={"mersenne": 2000}))["lease"]
    server.post("/v1/heartbeats", {"leases": [{"id": lease["id"], "work": 62310, "rate": 2000}]})
    assert machine.divvy("status").stdout.splitlines() == [
        "JOB                 DONE     RATE  ETA  FACTORS  SEARCH",
        "  1  [#####-----] 50.00%  2 k k/s  31s        0  M100393, k 1:120000",
        "  2  [----------]  0.00%             -        0  M67, bits 1:9",
        "",
        "2 jobs, 0 complete; 1 device working; 0 units done, 1 leased; 0 factors.",
    ]
    watchers = [
        machine.start("status", "1", "--watch", *words) for words in ([], ["--ledger", "divvy.db"])
    ]
    for watcher in watchers:
        wait_for(lambda: "M100393" in watcher.log.read_text())
    server.post("/v1/results", scan(lease))
    for watcher in watchers:
        finish(watcher)
        log = watcher.log.read_text()
        assert log.endswith(machine.divvy("status", "1").stdout) and "\x1b" not in log
    for words in (["--json"], ["9"]):
        assert machine.divvy("status", "--watch", *words).returncode == 2


def test_watch_fits_its_terminal_and_outlasts_the_coordinator(machine, server):
    for end in range(100, 130):
        server.post("/v1/jobs", {**JOB, "k": f"1:{end}"})
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 25, 80, 0, 0))
    command = [*machine.program, "status", "--watch"]
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, ours), stack.callback(os.close, theirs)
        watcher = stack.enter_context(subprocess.Popen(command, stdout=theirs, env=machine.env))
        stack.callback(watcher.kill)

        def next_frame():
            frame = b""
            while not frame.endswith(b"\x1b[?7h"):
                assert select.select([ours], [], [], PATIENCE)[0]
                frame += os.read(ours, 1)
            return frame.decode()

        frame = next_frame()
        assert frame.startswith("\x1b[H") and frame.count("\n") < 25
        assert re.search(r"k 1:111\r\n\r\n30 jobs \(12 shown\)", frame)
        server.process.kill()
        assert "30 jobs" in wait_for(lambda: "out of date" in (frame := next_frame()) and frame)
