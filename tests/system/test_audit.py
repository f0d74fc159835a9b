"""Checking a published search from its export alone: chance matches, rescans and status."""

import json
import math
import re
import shutil

import pytest

from harness import ROOT, finish

PUBLISHED = ROOT.parent / "shared/ledgers/googolplex.db"


def export(machine, *words):
    return [json.loads(line) for line in machine.divvy("export", *words).stdout.splitlines()]


def save(machine, records, encoding="utf-8"):
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    (machine.folder / "search.jsonl").write_text("".join(lines), encoding)
    return "search.jsonl"


def audit(machine, records, *words):
    return machine.divvy("audit", save(machine, records), *words)


def rescan(machine, records, percent="100"):
    return audit(machine, records, "--rescan", percent, "--device", machine.device)


def units_of(records):
    return [record for record in records if record.get("state") == "done"]


def proof(done, whose):
    """Returns the matches found and expected, and the percentage that they prove."""
    pattern = rf"{whose} \(.*\): (\d+) found, (\d+) expected. They prove at least ([\d.]+)%"
    return tuple(map(float, re.search(pattern, done.stdout).groups()))


def search_in_units(machine, *words, search="mersenne"):
    machine.serve("--unit-seconds", "0.01")
    machine.add(*words, search=search)
    finish(machine.worker(DIVVY_TOKEN=machine.volunteer("Zoë")))
    return export(machine)


@pytest.mark.scans
@pytest.mark.parametrize(
    "search, words",
    [
        ("mersenne", ("7027303", "--k", "1e12:1.0001e12")),
        ("trimod", ("--primes", "1e12:1.00001e12")),
    ],
)
def test_chance_matches_prove_honest_work_and_show_skipped_work(machine, search, words):
    records = search_in_units(machine, *words, search=search)
    units = units_of(records)
    done = audit(machine, records)
    found, expected, share = proof(done, "Job 1")
    assert proof(done, "Volunteer Zoë") == (found, expected, share) and "too few" not in done.stdout
    points = [tuple(map(int, hit.split(":"))) for unit in units for hit in unit["hits"]]
    assert found == sum(value % 16 != 0 for _, _, value in points) - 15 * len(units)
    assert abs(found - expected) < 5 * math.sqrt(expected) and 40 < share <= 100

    for unit in units:
        del unit["ringer_count"]  # as divvy 0.2.0 wrote it
    assert proof(audit(machine, records), "Job 1") == (found, expected, share)

    for unit in units:
        unit["hits"] = unit["hits"][:25]
    done = audit(machine, records)
    assert proof(done, "Job 1")[2] < 25 and "too few for honest work" in done.stdout
    assert done.returncode == 0


def test_small_units_do_not_vouch_for_a_large_one(machine):
    machine.run("7027303", "--k", "1e12:1.00003e12")
    for part in range(1, 6):
        machine.run("7027303", "--k", f"{part}e10:{part * 10**10 + 10**5}")
    records = export(machine)
    for unit in units_of(records):
        if int(unit["canary"]) > 10**5:
            unit["hits"] = []
    found, expected, share = proof(audit(machine, records), "Volunteer operator")
    assert found > expected / 5 and share < 5


def test_regular_residues_prove_nothing(machine):
    machine.run("67", "--bits", "1:30")
    assert "bits 1:30): the residues are too regular" in machine.divvy("audit").stdout


@pytest.mark.skipif(not PUBLISHED.exists(), reason="needs ../shared")
def test_a_real_search_has_the_matches_that_it_should(machine):
    shutil.copyfile(PUBLISHED, machine.folder / "divvy.db")
    done = audit(machine, export(machine))
    assert proof(done, "Volunteer operator") == (3778, 3831, 93.8) and done.returncode == 0


@pytest.mark.scans
def test_a_rescan_exposes_a_deleted_factor(machine):
    machine.run("67", "--bits", "1:30")
    machine.run("--primes", "2:1000", "--offset=-4:-1", search="trimod")
    records = export(machine)
    done = rescan(machine, records)
    assert done.returncode == 0 and "Scanned 2 of 2 units again" in done.stdout

    records = [each for each in records if "193707721" not in str(each.get("entry"))]
    records[1]["factor_count"] = 0
    unit = units_of(records)[0]
    unit["hits"] = [hit for hit in unit["hits"] if not hit.endswith(":0")]
    assert audit(machine, records).returncode == rescan(machine, records, "0").returncode == 0
    done = rescan(machine, records)
    assert done.returncode == 1 and done.stdout.endswith("1 fault.\n")
    assert "by operator, left out a factor: M67 has the factor 193707721\n" in done.stdout


@pytest.mark.scans
def test_a_rescan_names_a_missing_match_and_a_false_residue(machine):
    machine.run("7027303", "--k", "1e12:1.000001e12")
    machine.run("1500:1700", search="fibonacci-primes")
    records = export(machine)
    first, *_, last = units_of(records)
    match = first["hits"].pop(3).rsplit(":", 1)[0]
    index, hit = next((i, hit) for i, hit in enumerate(last["hits"]) if hit.split(":")[1] == "1")
    point, residue = hit.rsplit(":", 1)
    last["hits"][index] = f"{point}:{int(residue) ^ 1}"
    done = rescan(machine, records)
    assert f"left out the match at {match}\n" in done.stdout
    assert f"has another value at {point}\n" in done.stdout and "2 differences" in done.stdout


@pytest.mark.parametrize("words", [("--rescan", "101"), ("--rescan", "x"), ("--device", "cpu")])
def test_a_bad_rescan_is_named(machine, words):
    done = machine.divvy("audit", *words)
    assert done.returncode == 2 and "--rescan" in done.stderr


def test_status_shows_an_export_as_it_shows_the_ledger(machine):
    (machine.folder / "m.txt").write_text("1 2\n3 4\n")
    machine.run("31", "67", "--bits", "1:30", "--stop-after-factor")
    machine.run("--primes", "2:1000", "--offset=-40:40", search="trimod")
    machine.run("m.txt", search="determinant")
    machine.serve()
    machine.add("100393", "--bits", "1:60")
    assert machine.divvy("job", "pause", "4").returncode == 0
    name = save(machine, export(machine), "utf-16")
    (machine.folder / "scratch").mkdir()
    for job in ([], ["1"], ["2"], ["3"], ["4"]):
        ledger, published = (
            machine.divvy("status", *job, "--ledger", file, TMPDIR="scratch")
            for file in ("divvy.db", name)
        )
        assert (published.returncode, published.stdout, published.stderr) == (0, ledger.stdout, "")
    ledger, published = (machine.json("status", "2", "--ledger", f) for f in ("divvy.db", name))
    assert {**published, "last_factor_id": 0} == {**ledger, "last_factor_id": 0}
    assert not list((machine.folder / "scratch").iterdir())


def test_status_says_what_an_export_lacks(machine):
    machine.run("67", "--bits", "1:30")
    records = export(machine)
    del records[1]["history"]
    done = machine.divvy("status", "1", "--ledger", save(machine, records))
    assert "is complete: 1 factor" in done.stdout and "has no dates" in done.stderr
    for broken, cause in ((records[:-1], "cut short"), (records[:2] + records[1:], "line 3")):
        done = machine.divvy("status", "--ledger", save(machine, broken))
        assert done.returncode == 2 and cause in done.stderr
