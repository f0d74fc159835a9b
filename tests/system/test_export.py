"""Exports for GIMPS and for spreadsheets."""

import contextlib
import csv
import io
import sqlite3

import pytest

from gimps import FakeWorker, Folder, claims, parse
from harness import ROOT, finish
from mocks import FACTORS


def export(machine, form, *words):
    done = machine.divvy("export", "--format", form, *words)
    assert done.returncode == 0, done.stderr
    assert done.stdout == machine.divvy("export", "--format", form, *words).stdout
    return done.stdout


@pytest.mark.parametrize("gap", ["leased", "cancelled", "parked", "reopened"])
def test_a_level_with_one_unit_missing_exports_no_nf(machine, gap):
    server = machine.serve("--unit-seconds", "1")
    machine.add("66362159", "--bits", "64:65")
    good = FakeWorker(machine, server, 1, 5e10)
    odd = FakeWorker(machine, server, 2, 5e10, model="odd")
    good.work()
    middle = odd.lease()
    good.work()
    if gap == "cancelled":
        server.post("/v1/jobs/1", {"state": "cancelled"})
    elif gap == "parked":
        for number in (3, 4, 5):
            broken = {"lease": middle["id"], "reached": middle["begin"], "canary": "0", "hits": []}
            server.post("/v1/results", {**broken, "seconds": 0, "failure": "too hot"})
            middle = FakeWorker(machine, server, number).try_lease()
        assert server.get("/v1/jobs/1")["units_parked"] == 1
    elif gap == "reopened":
        assert odd.report(middle) == "accepted" and '"NF"' in export(machine, "gimps")
        server.post("/v1/reopenings", {"model": "odd"})
    assert server.get("/v1/jobs/1")["units_done"] == 2
    assert export(machine, "gimps") == ""

    server.post("/v1/jobs/1", {"state": "active"})
    assert odd.report(middle) == "accepted" if gap == "leased" else good.work()
    [result] = parse(export(machine, "gimps", "--user", "ann"))
    assert (claims([result]), result["user"]) == ([(66362159, 64, 65, [])], "ann")
    assert ("odd" in result["program"]["details"]) == (gap == "leased")


def test_a_written_line_is_not_exported_once_its_work_is_reopened(machine):
    folder = Folder(machine, "Factor=100003,1,22\n")
    folder.run("--ledger", "divvy.db")
    assert export(machine, "gimps") == folder.out.read_text()
    machine.divvy("job", "reopen", "--volunteer", "operator", "--ledger", "divvy.db")
    assert export(machine, "gimps") == ""

    server = machine.serve()
    FakeWorker(machine, server).work()
    [result] = parse(export(machine, "gimps"))
    assert result["program"]["details"] == "Python (test)"


def test_each_exponent_has_its_line_and_a_part_of_a_range_claims_only_factors(machine):
    machine.run("100043:100060", "100393", "--bits", "1:25")
    machine.run("100393", "100049", "--bits", "1:32", "--stop-after-factor")
    machine.run("100393", "100003", "--k", "1:20")
    machine.run("29", "--bits", "1:9", search="wagstaff")
    results = parse(export(machine, "gimps"))
    whole = [claim for claim, result in zip(claims(results), results) if result["rangecomplete"]]
    assert whole == [
        (p, 1, hi, [q for q in range(2 * p + 1, 2**hi, 2 * p) if pow(2, p, q) == 1])
        for p, hi in ((100043, 25), (100049, 25), (100057, 25), (100393, 25), (100049, 32))
    ]
    stopped, by_k = (claim for claim in claims(results) if claim not in whole)
    assert stopped[:3] == (100393, 1, 32) and stopped[3][0] == FACTORS[0]
    assert by_k == (100393, 20, 22, FACTORS[:2])


def test_an_old_ledger_gives_the_same_bytes_to_every_later_divvy(machine):
    with contextlib.closing(sqlite3.connect(machine.folder / "divvy.db")) as ledger:
        ledger.executescript((ROOT / "tests/ledgers/2.sql").read_text())
    text = export(machine, "gimps")
    assert claims(parse(text))[-1] == (100393, 20, 22, FACTORS[:2])
    assert text.startswith(
        '{"exponent":31, "worktype":"TF", "status":"NF", "bitlo":1, "bithi":30, '
        '"rangecomplete":true, "program":{"name":"divvy", "version":"0.1.0", "kernel":"cpu", '
        '"details":"AMD EPYC (CPU)"}, "timestamp":"2026-12-25 16:13:54", '
        '"os":{"os": "Linux", "architecture": ""}, '
        '"checksum":{"version":1, "checksum":"46AA71A2"}}\n'
    )


def test_a_vast_job_exports_what_is_done_of_it(machine, server):
    machine.add("100003:1e18", "--bits", "1:20")
    assert export(machine, "gimps") == ""
    server.post("/v1/jobs", {"search": "mersenne", "exponents": ["100043"], "bits": "1:20"})
    server.post("/v1/jobs/1", {"state": "paused"})
    finish(machine.worker())
    assert claims(parse(export(machine, "gimps"))) == [(100043, 1, 20, [200087])]


def test_csv_has_every_finding_and_keeps_long_integers_whole(machine):
    machine.run("31", "67", "--bits", "1:30")
    machine.run("100003", "--bits", "1:9")
    machine.run("7027303", "--k", "2212102872:2212102873")
    machine.run("--primes", "7:8", "--offset=-4:-3", search="trimod")
    rows = list(csv.DictReader(io.StringIO(export(machine, "csv"))))
    keys = "job", "title", "list", "number", "factor", "offset", "value"
    assert [tuple(row[key] for key in keys) for row in rows[:4]] == [
        ("1", "M31, M67, bits 1:30", "primes", "", "", "", "M31"),
        ("1", "M31, M67, bits 1:30", "factors", "M67", "193707721", "", ""),
        ("2", "M100003, bits 1:9", "", "", "", "", ""),
        ("3", rows[3]["title"], "factors", "M7027303", "'31090234297428433", "", ""),
    ]
    assert [(row["number"], row["factor"], row["offset"]) for row in rows[4:]] == [
        ("10^^10-4", "7", "-4")
    ]
    assert {row["complete"] for row in rows} == {"true"}


def test_csv_keeps_users_text_as_text(machine, server):
    risky = [
        "=1+2",
        "+1",
        "-A1",
        "@SUM(A1)",
        " =1",
        "007",
        "1e5",
        "3/4",
        "Mar-1",
        "TRUE",
        "'x",
        "＝1",
    ]
    plain = ["rig", 'a,"b";=1', "Mary", "42"]
    machine.add("100393", "--bits", "1:21")
    FakeWorker(machine, server, divisors=FACTORS).work()
    shown = []
    for name in risky + plain:
        FakeWorker(machine, server, name=name).try_lease()  # The finder takes a new name.
        (row,) = csv.DictReader(io.StringIO(machine.divvy("export", "--format", "csv").stdout))
        shown.append(row["worker"])
    assert shown == [f"'{name}" for name in risky] + plain
