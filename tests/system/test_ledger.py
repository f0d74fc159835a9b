"""Audits, exports, backups, and ledgers of every version."""

import contextlib
import json
import re
import shutil
import sqlite3

import pytest

from harness import ROOT, factors_of, finish, open_candidates, wait_for
from mocks import FACTORS

VERSIONS = range(
    1, int(re.search(r"user_version = (\d+)", (ROOT / "schema.sql").read_text())[1]) + 1
)


def execute(path, script):
    with contextlib.closing(sqlite3.connect(path)) as ledger:
        ledger.executescript(script)


def stored(machine, version):
    path = machine.folder / "divvy.db"
    execute(path, (ROOT / f"tests/ledgers/{version}.sql").read_text())
    return path


def shape(path):
    """Each table's columns, and the text of everything else, without comments or layout."""
    with contextlib.closing(sqlite3.connect(path)) as ledger:
        rows = ledger.execute(
            "SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL"
        ).fetchall()
    return {
        name: sorted(re.findall(r"\w+|\S", re.sub(r'--.*|"', "", sql))) for _, name, sql in rows
    }


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_ledger_of_each_version_opens_whole_and_resumes(machine, version):
    path = stored(machine, version)
    before = path.read_bytes()
    first, second = (machine.json("status", job, "--ledger", "divvy.db") for job in "12")
    assert (factors_of(first), first["primes"]) == ([("M67", 193707721)], ["M31"])
    assert [factor for _, factor in factors_of(second)] == FACTORS[:2]
    assert [second[key] for key in ("units_done", "units_rejected", "units_leased")] == [1, 1, 1]
    machine.check_ledger()
    assert path.read_bytes() == before

    status = machine.run("100393", "--k", "1:120000")
    assert [factor for _, factor in factors_of(status)] == FACTORS
    assert status["canary"] == str(open_candidates(100393, 1, 120000))
    machine.check_ledger()
    machine.run("11", "--bits", "1:9", "--ledger", "new.db")
    assert shape(path) == shape(machine.folder / "new.db")


@pytest.mark.parametrize("fault", ["a full disk", "a late step"])
def test_a_migration_that_fails_changes_nothing(machine, fault):
    path = stored(machine, 1)
    switches, env = machine.faults()
    if fault == "a full disk":
        (switches / "full").touch()
    else:
        execute(path, "CREATE TABLE offsets (mine)")
    before = path.read_bytes()
    done = machine.divvy("run", "mersenne", "11", "--bits", "1:9", **env)
    assert done.returncode == 1 and "was not upgraded" in done.stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("edge", [2**53, 2**63, 2**64])
def test_large_ids_and_bounds_keep_their_value_and_order(machine, edge):
    machine.run("11", "--bits", "1:9")
    execute(
        machine.folder / "divvy.db",
        f"UPDATE leases SET id = id + {2**31 - 3}; UPDATE units SET lease = lease + {2**31 - 3};"
        + "".join(
            f"UPDATE {table} SET {column} = {2**31 - 1};"
            for table, column in (
                ("coverage", "job"),
                ("jobs", "id"),
                ("units", "job"),
                ("leases", "job"),
                ("findings", "job"),
            )
        ),
    )
    server = machine.serve()
    begin, end = edge - 5 * 10**7, edge + 5 * 10**7
    assert machine.add("1000003", "--k", f"{begin}:{end}") == 2**31
    finish(machine.worker())
    status = server.get(f"/v1/jobs/{2**31}")
    assert status["spec"]["k"] == f"{begin}:{end}" and status["units_done"] > 1
    assert status["canary"] == str(open_candidates(1000003, begin, end))
    assert machine.count(f"leases WHERE id >= {2**31}")
    machine.check_ledger()


def test_a_backup_taken_while_serving_is_restored_with_leases_out(machine):
    server = machine.serve("--unit-seconds", "0.05")
    token = machine.volunteer("ann")
    machine.add("66362159", "--k", "1:2e9")
    worker = machine.start("work", "--device", "cpu:1", "--exit-when-idle", DIVVY_TOKEN=token)
    wait_for(lambda: machine.count("leases") > 3)
    assert machine.divvy("backup", "file:copy").returncode == 0
    copy = machine.folder / "file:copy"
    assert [path.name for path in machine.folder.glob("file:*")] == [copy.name]
    assert copy.stat().st_mode & 0o77 == 0 and "exists" in machine.divvy("backup", copy).stderr
    machine.check_ledger(copy)
    saved = machine.json("status", "1", "--ledger", copy)
    wait_for(lambda: server.get("/v1/jobs/1")["units_done"] > saved["units_done"] + 3)
    server.process.kill()

    assert not machine.count("jobs WHERE finished_at")
    server = machine.serve("--ledger", copy, "--unit-seconds", "0.05", port=server.port)
    finish(worker)
    status = server.get("/v1/jobs/1")
    assert (status["canary"], status["units_rejected"]) == (
        str(open_candidates(66362159, 1, 2 * 10**9)),
        0,
    )
    machine.check_ledger(copy)


def test_a_backup_to_a_full_disk_leaves_no_file(machine):
    stored(machine, VERSIONS[-1])
    switches, env = machine.faults()
    (switches / "full").touch()
    done = machine.divvy("backup", "copy.db", **env)
    assert done.returncode == 1 and "disk is full" in done.stderr
    assert not list(machine.folder.glob("copy*"))


ACCEPTED = "WHERE job = 2 AND outcome = 'accepted'"
TAMPERING = [
    ("DELETE FROM units WHERE job = 2 AND state = 'open'", "job 2: its units leave a gap from"),
    (
        "UPDATE units SET stop = (SELECT max(stop) FROM units) WHERE state = 'leased'",
        "overlap",
    ),
    ("UPDATE units SET state = 'skipped' WHERE state = 'open'", "no finding ends it"),
    ("UPDATE jobs SET canary = '7' WHERE id = 2", "its canary is 7, but"),
    (f"UPDATE leases SET canary = '7' {ACCEPTED}", "100393:0 to 100393:30001 has the canary 7"),
    ("UPDATE findings SET ends_row = 1 WHERE job = 2", "100393:8 is not what the search finds"),
    ("UPDATE findings SET entry = '\"M37\"' WHERE list = 'primes'", "not what the search finds"),
    ("UPDATE jobs SET finished_at = 1", "job 2: it is marked complete, but is not"),
    (
        "UPDATE findings SET entry = replace(entry, '1606289', '1606291')",
        "1606291 is not a prime factor of M100393",
    ),
    (
        "DELETE FROM findings WHERE entry LIKE '%1606289%'",
        "100393:8 is in a result, but is not listed",
    ),
    (f"UPDATE leases SET hits = x'' {ACCEPTED}", "left out the factor at 100393:8"),
    (f"UPDATE leases SET tags = zeroblob(128) {ACCEPTED}", "does not recompute"),
    (
        "UPDATE units SET state = 'open', lease = NULL WHERE job = 1 AND state = 'done'",
        "rests on work that is not done",
    ),
]
IN_THE_LEDGER_ALONE = [
    (f"UPDATE leases SET hits = substr(hits, 1, 320) {ACCEPTED}", "a ringer is missing"),
    ("UPDATE workers SET units_done = 9", "is credited with 9 units"),
    ("UPDATE credits SET work = 2 * work", "is not credited with the work"),
    ("UPDATE jobs SET work_checked = 5000", "miscounts its second runs"),
    ("UPDATE leases SET held = 0", "and its unit disagree"),
    ("DELETE FROM sessions", "refers to a missing one of sessions"),
    ("DELETE FROM offsets WHERE place = 4", "its offsets do not add up"),
]


@pytest.mark.parametrize("change, fault", TAMPERING + IN_THE_LEDGER_ALONE)
def test_an_audit_names_each_fault(machine, change, fault):
    execute(stored(machine, VERSIONS[-1]), change)
    (machine.folder / "export").write_text(machine.divvy("export").stdout)
    for name in ("divvy.db", "export")[: 1 + ((change, fault) in TAMPERING)]:
        done = machine.divvy("audit", name)
        assert done.returncode == 1 and fault in done.stdout, done.stdout + done.stderr


def test_an_export_is_the_same_each_time_holds_no_secret_and_is_audited_however_saved(machine):
    shutil.copy(stored(machine, VERSIONS[-1]), machine.folder / "copy.db")
    text = machine.divvy("export").stdout
    assert text == machine.divvy("export", "--ledger", "copy.db", "--format", "jsonl").stdout
    assert not any("ringers" in json.loads(line) for line in text.splitlines())
    assert not any(key in text for key, in machine.query("SELECT key FROM leases"))
    path, summary = machine.folder / "export", machine.divvy("audit").stdout
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_bytes((text.replace("\n", "\r\n") + "\r\n").encode(encoding))
        assert machine.divvy("audit", path).stdout == summary

    path.write_text(text[: text.rindex("{")])
    done = machine.divvy("audit", path)
    assert done.returncode == 1 and "cut short" in done.stdout
    lines = text.splitlines(keepends=True)
    path.write_text(lines[0] + lines[-1])
    assert "a job is missing" in machine.divvy("audit", path).stdout
    for damaged, cause in [
        (text[:-30], "malformed JSON"),
        ("{}\n", "line 1: this does not belong"),
    ]:
        path.write_text(damaged)
        done = machine.divvy("audit", path)
        assert done.returncode == 2 and cause in done.stderr
