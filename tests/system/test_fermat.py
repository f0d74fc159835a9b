"""The Fermat and double Mersenne searches, as their users run them."""

import csv
import io

import pytest

from harness import factors_of, finish

F12 = "2^2^12+1"


def fermat(machine, *words):
    return machine.run(*words, search="fermat")


def show(machine, name):
    return machine.json("show", name, "--ledger", "divvy.db")


def rows_of(ranges):
    return [(r["row"], int(r["k_from"]), int(r["k_below"])) for r in ranges if "row" in r]


@pytest.mark.scans
def test_both_searches_through_a_coordinator(machine):
    server = machine.serve()
    job = machine.add("7:17", "209", "--k", "1:1100", search="fermat")
    double = machine.add("2:6", "13:20", "MM127", "--bits", "1:37", search="double-mersenne")
    finish(machine.worker())
    assert factors_of(machine.json("status", str(job))) == [
        ("2^2^5+1", 641),
        ("2^2^6+1", 274177),
        ("2^2^11+1", 319489),
        ("2^2^11+1", 974849),
        (F12, 114689),
        ("2^2^9+1", 2424833),
        (F12, 26017793),
        (F12, 63766529),
        ("2^2^207+1", 3 * 2**209 + 1),
    ]
    assert factors_of(machine.json("status", str(double))) == [
        ("MM17", 231733529),
        ("MM17", 64296354767),
        ("MM19", 62914441),
    ]
    for number, axis, bands in (job, "N", 11), (double, "P", 7):
        drawn = server.get(f"/v1/views/map?job={number}")
        assert (drawn["band_axis"], len(drawn["bands"])) == (axis, bands)
    assert server.get("/v1/numbers/MM17")["searched_below"] == str(2**37)
    assert machine.divvy("export", "--format", "gimps").stdout == ""
    assert str(3 * 2**209 + 1) in machine.divvy("export", "--format", "csv").stdout
    (machine.folder / "export.jsonl").write_text(machine.divvy("export").stdout)
    machine.check_ledger("export.jsonl")
    machine.check_ledger()


@pytest.mark.scans
def test_a_job_takes_over_what_others_searched(machine):
    fermat(machine, "14", "16", "--k", "1:500")
    fermat(machine, "15:17", "--k", "900:2000")
    wide = fermat(machine, "13:17", "--k", "1:1000")
    again = fermat(machine, "13:17", "--k", "1:1000", "--again")
    assert (wide["work_reused"], again["work_reused"]) == (2 * 499 + 2 * 100, 0)
    assert (wide["canary"], wide["factors"]) == (again["canary"], again["factors"])
    assert len(wide["factors"]) == 6
    machine.check_ledger()


@pytest.mark.scans
def test_show_lists_each_row_beside_what_trimod_found(machine):
    fermat(machine, "13:16", "--k", "1:100")
    fermat(machine, "14:16", "--k", "101:2000")
    number = show(machine, F12)
    assert rows_of(number["searched"]) == [
        (14, 1, 100),
        (14, 101, 2000),
        (15, 1, 100),
        (15, 101, 2000),
    ]
    assert number["searched_below"] == str(2**16)  # The row 16 is untouched.
    assert show(machine, "2^2^14+1")["searched_below"] is None

    machine.run(F12, "--primes", "3e7", search="trimod")
    number = show(machine, F12)
    assert [f["factor"] for f in number["factors"]] == ["114689", "26017793"]
    assert number["searched_below"] == "30000000"
    text = machine.divvy("show", F12, "--ledger", "divvy.db").stdout
    assert "Searched for N = 14: k 1:100 101:2000\n" in text
    assert "Ranges searched by trimod: below 30000000\n" in text

    table = machine.divvy("export", "--format", "numbers", "--job", "1", "--ledger", "divvy.db")
    rows = {row["number"]: row for row in csv.DictReader(io.StringIO(table.stdout))}
    assert list(rows) == [f"2^2^{m}+1" for m in range(14)]
    assert rows["2^2^11+1"]["factors"] == "319489"
    assert rows["2^2^13+1"]["searched"] == "N=15;k=1:100 N=15;k=101:2000"


@pytest.mark.scans
def test_a_list_starts_each_row_at_its_depth(machine):
    (machine.folder / "depths.csv").write_text(
        "N,k,factors\n14,1.00E+02,114689\n16,400,\n13,,\n15,1e9,\n"
    )
    status = fermat(machine, "--list", "depths.csv", "--k", "1:1000")
    assert status["work"] == 999 + 900 + 600
    assert [q for _, q in factors_of(status)] == [319489, 974849, 63766529]
    number = show(machine, F12)
    assert rows_of(number["imported"]) == [(14, 1, 100), (15, 1, 10**9), (16, 1, 400)]
    assert rows_of(number["searched"]) == [(14, 100, 1000), (16, 400, 1000)]
    assert (number["searched_below"], number["imported_below"]) == (None, str(2**17))
    assert [(f["factor"], f["imported"]) for f in number["factors"]] == [
        ("114689", True),
        ("63766529", False),
    ]
    (machine.folder / "double.csv").write_text("P,bits\nMM17,28\n19,\n")
    status = machine.run("--list", "double.csv", "--bits", "1:36", search="double-mersenne")
    assert factors_of(status) == [("MM17", 64296354767), ("MM19", 62914441)]
    assert show(machine, "MM17")["reached_below"] == str(2**36)
    machine.check_ledger()


def test_one_job_however_it_is_typed(machine):
    machine.serve()
    first = machine.add("30:33", "--k", "1e6", search="fermat")
    assert machine.add("32", "30:32", "31", "--k", "0:1M", search="fermat") == first
    second = machine.add("13:32", "--k", "100", search="double-mersenne")
    assert machine.add("MM31", "13:20", "--k", "1:100", search="double-mersenne") == second != first


def test_check(machine):
    for number, divisor, status in [
        ("2^2^5+1", 641, 0),
        ("2^2^5+1", 2**32 + 1, 0),
        ("2^2^6+1", 641, 1),
        ("2^2^5+1", 641 * 257, 1),
        ("2^2^0+1", 3, 0),
        ("2^2^0+1", 2, 1),
        ("Fermat(255)", 629 * 2**257 + 1, 0),
        ("2^2^1945+1", 5 * 2**1947 + 1, 0),
        ("2^2^1000000000000+1", 5 * 2**1947 + 1, 1),
        ("MM31", 178021379228511215367151, 0),
        ("MM127", 2**129 - 3, 1),
    ]:
        assert machine.divvy("check", number, str(divisor)).returncode == status, number


def test_refusals_name_the_limit(machine):
    (machine.folder / "wrong.csv").write_text("N,k,factors\n14,100,114689\n16,1,114691\n")
    (machine.folder / "bare.txt").write_text("14 100\n")
    for command, message in [
        ("fermat 60 --k 1:2^64+1", "for N = 60 it may end at 2^64 at most"),
        ("fermat 30 250 --k 1:2^38+1", "q below 2^288, so for N = 250 it may end at 2^38"),
        ("fermat 60 --k 1:1e50", "k must be below 2^64"),
        ("fermat 288 --k 1:2", "from 2 to 287"),
        ("fermat 200:1e30 --k 1:2", "from 2 to 287"),
        ("fermat 1 --k 1:2", "from 2 to 287"),
        ("fermat F12 --k 1:2", "give the N of k 2^N + 1"),
        ("fermat 60", "--k A:B"),
        ("fermat --k 1:9", "give at least one N"),
        ("fermat --list wrong.csv --k 1:9", "wrong.csv, line 3: 114691 is not a prime factor"),
        ("fermat --list bare.txt --k 1:9", "needs a header, such as N,k"),
        ("double-mersenne 11 --k 1:9", "107 or 127"),
        ("double-mersenne 521 --k 1:9", "107 or 127"),
        ("double-mersenne 127 --bits 1:192", "for P = 127 it may end at 191 at most"),
    ]:
        done = machine.divvy("run", *command.split())
        assert done.returncode == 2 and message in done.stderr, command
    assert not (machine.folder / "divvy.db").exists()
