"""What the ledger knows about a number, as an operator sees it: lists, reuse, show and exports."""

import csv
import io
import json
import os
import re
import shutil
import sqlite3
import subprocess

import pytest

from harness import ROOT, factors_of, finish

OLD_DIVVY = os.environ.get("DIVVY_OLD_PROGRAM")
GOOGOLPLEX = ROOT.parent / "shared/ledgers/googolplex.db"


def output(machine, *words):
    done = machine.divvy(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def show(machine, *words):
    return [json.loads(line) for line in output(machine, "show", *words, "--json").splitlines()]


def table(machine, *words):
    text = output(machine, "export", "--format", "numbers", *words)
    return {row["number"]: row for row in csv.DictReader(io.StringIO(text))}


def test_a_deeper_job_takes_over_the_first_and_counts_each_factor_once(machine):
    hook = machine.folder / "hook"
    hook.write_text('#!/bin/sh\necho "$1 $2" >> announced\n')
    hook.chmod(0o755)
    first = machine.run("100003:100100", "--bits", "1:36", "--on-factor", "./hook")
    second = machine.run("100003:100100", "--bits", "1:38", "--on-factor", "./hook")
    again = machine.run("100003:100100", "--bits", "1:38", "--again", "--on-factor", "./hook")
    assert (second["factors"], second["canary"]) == (again["factors"], again["canary"])
    assert second["work_reused"] / second["work"] == pytest.approx(0.25, abs=0.01)
    assert again["work_reused"] == first["work_reused"] == 0
    announced = (machine.folder / "announced").read_text().splitlines()
    assert sorted(announced) == sorted(f"{name} {q}" for name, q in factors_of(second))
    totals = machine.json("status", "--ledger", "divvy.db")
    assert totals["distinct_factor_count"] == len(announced) < totals["factor_count"]
    assert machine.run("100003:100100", "--bits", "1:38", "--again")["id"] == again["id"] + 1

    (machine.folder / "job.jsonl").write_text(output(machine, "export", "--job", "2"))
    machine.check_ledger("job.jsonl")
    machine.check_ledger()
    assert machine.json("status", "2", "--ledger", "job.jsonl")["factors"] == second["factors"]


def test_the_audit_refuses_coverage_that_no_result_has(machine):
    machine.run("100003:100100", "--bits", "1:36")
    machine.run("100003:100100", "--bits", "1:38")
    records = [json.loads(line) for line in output(machine, "export", "--job", "2").splitlines()]

    def audit(keep):
        kept = "".join(json.dumps(each) + "\n" for each in records if keep(each))
        (machine.folder / "job.jsonl").write_text(kept)
        done = machine.divvy("audit", "job.jsonl")
        assert done.returncode == 1
        return done.stdout

    assert "no result has searched all of it" in audit(lambda each: each.get("job") != 1)
    assert "is not listed" in audit(lambda each: each.get("at") != "100003:32")
    with sqlite3.connect(machine.folder / "divvy.db") as ledger:
        ledger.execute("UPDATE coverage SET stop = x'%016x%032x' WHERE job = 1" % (100200, 0))
    assert "claims what no result that stands" in machine.divvy("audit").stdout


def test_show_tells_searched_from_never_searched_and_follows_a_reopening(machine, server):
    token = machine.volunteer("ann")
    machine.add("67", "101", "--bits", "1:30")
    finish(machine.worker("--name", "rig", DIVVY_TOKEN=token))
    machine.add("67", "--bits", "1:29")
    machine.add("67", "--k", "9e6:1e7")
    text = re.sub(r"\d{4}-\S+Z", "DATE", output(machine, "show", "2^67-1", "M101", "M103"))
    assert text.splitlines() == [
        "M67: 1 factor",
        "  Factor 193707721, found by ann on rig, DATE",
        "  Searched below 1073741824 (30 bits)",
        "  To come: job 3 (M67, k 9000000:10000000)",
        "M101: searched, no factor",
        "  Searched below 1073741824 (30 bits)",
        "M103: never searched",
    ]
    assert show(machine, "M67") == [server.get("/v1/numbers/M67")]
    assert server.get("/v1/jobs/2")["complete"]
    assert "divvy show M67" in machine.divvy("status", "M67").stderr
    for name in ("M", "x", "M6%007"):
        assert server.call("GET", f"/v1/numbers/{name}")[0] == 400

    output(machine, "job", "reopen", "--volunteer", "ann")
    assert not server.get("/v1/jobs/2")["complete"]
    assert show(machine, "M67")[0]["searched_below"] is None
    finish(machine.worker())
    (number,) = show(machine, "M67")
    assert number["searched"] == [
        {"from": "0", "below": str(2**30)},
        {"from": str(2 * 9 * 10**6 * 67 + 1), "below": str(2 * 10**7 * 67 + 1)},
    ]
    assert (number["searched_below"], number["factors"][0]["volunteer"]) == (str(2**30), "ann")

    for form in ("jsonl", "csv", "numbers", "gimps"):
        words = ("export", "--format", form, "--job", "2")
        assert "67" in output(machine, *words) == output(machine, *words, "--server", server.url)
    refused = machine.divvy("export", "--server", server.url, DIVVY_TOKEN=token)
    assert refused.returncode == 2 and "operator's token" in refused.stderr
    assert "no job 9" in machine.divvy("export", "--job", "9").stderr
    machine.check_ledger()


def test_a_window_speaks_of_all_jobs_and_smallest_keeps_one_factor_each(machine):
    def run(primes, *words):
        return machine.run("--offset=-100:100", "--primes", primes, *words, search="trimod")

    small, whole, later = run("0:1e4", "--smallest"), run("0:1e4"), run("1e4:2e4")
    assert whole["work_reused"] == 0 and small["canary"] == whole["canary"]
    least = {each["offset"]: each["factor"] for each in whole["smallest_factors"]}
    assert {each["offset"]: each["factor"] for each in small["factors"]} == least
    assert small["factor_count"] == len(least)
    left = set(map(str, range(-100, 100))) - set(least) - {f["offset"] for f in later["factors"]}
    assert set(later["offsets"]["first_without_factor"]) == left
    text = output(machine, "status", "3", "--ledger", "divvy.db")
    assert f"without a factor: {len(left)} of 200" in text and "the primes below 20000" in text
    rows = table(machine)
    assert {name for name, row in rows.items() if not row["factors"]} == {
        f"10^^10{int(offset):+}" for offset in left
    }
    assert len(rows) == 200 and {row["searched_below"] for row in rows.values()} == {"20000"}
    assert rows["10^^10+23"]["factors"] == "'3 13 139 673 18301"
    machine.check_ledger()


def test_pages_of_numbers_name_each_number_once(machine, server):
    machine.add("11:30", "--bits", "1:5")
    machine.add("23:42", "5", "--bits", "1:6")
    machine.add("--primes", "0:9", "--offset=-1:2", search="trimod")
    names, query = [], "limit=2"
    while query:
        page = server.get(f"/v1/numbers?{query}")
        names += [each["number"] for each in page["numbers"]]
        query = page["next"] and f"limit=2&from={page['next']}"
    exponents = (5, 11, 13, 17, 19, 23, 29, 31, 37, 41)
    assert [name for name in names if name[0] == "M"] == [f"M{p}" for p in exponents]
    assert [name for name in names if name[0] != "M"] == ["10^^10-1", "10^^10+0", "10^^10+1"]


LIST = "exponent,bits,factors\n67,20,193707721\n71,,228479 48544121\n101,24,\n1000003,,\n"
SAME_LISTS = [
    LIST.replace("\n", "\r\n").encode("utf-16"),
    b"\xef\xbb\xbf" + LIST.replace("\n", "\r").encode(),
    b"My numbers\n\nNote;Known factors;Exponent;Bits done\n"
    b'"two\nlines";"193,707,721";M67;20,0\n;;;\n;48544121*228479;71;N/A\n'
    b';;101;2^24\n;;1.000.003;\n',
    b'p\tdepth\tfactors\n1,000,003\t0\n101\t24.0\n67\t20\t\'193707721\n71\t\t"228479,48544121"',
    b"exponent,bits,factors\n67,20,193707721\n71,0,228479,48544121\n101,25\n101,24\n1000003\n",
    b'[Worker #1]\nFactor=N/A,67,20,30,"193707721" // mine\nFactor=71,0,9,"228479,48544121"\n'
    b"Factor=0123456789ABCDEF0123456789ABCDEF,101,24,25\n# later\nfactor = 1000003,0,30\n",
]


def test_lists_read_alike_however_they_are_saved(machine, server):
    for text in (LIST.encode(), *SAME_LISTS):
        (machine.folder / "list").write_bytes(text)
        assert machine.add("--list", "list", "--bits", "1:30") == 1, text
    piped = subprocess.run(
        [*machine.program, "add", "mersenne", "--list", "-", "--bits", "1:30"],
        input=LIST.encode(),
        env=machine.env,
        capture_output=True,
    )
    assert piped.stdout == b"1\n"
    levels = server.get("/v1/jobs/1")["levels"]
    assert [(each["bits"], each["numbers"]) for each in levels] == [(7, 1), (20, 2), (24, 1)]


@pytest.mark.parametrize(
    "text, message",
    [
        ("67\n\n91\n15\n", "list, line 3: exponent 91 is not prime"),
        ("67\nseventy\n", "line 2: exponent 'seventy' is not a whole number"),
        ("exponent,bits\n#N/A,20\n71,20\n", "line 2: exponent '#N/A'"),
        ("67,20\n", "needs a header"),
        ("exponent,bits\n67,20\n71,many\n", "line 3: the depth 'many'"),
        ("exponent,bits from,bits to\n67,20,30\n", "line 1: the columns 'bits from' and 'bits to'"),
        ("exponent,bits\n67,20,30\n", "line 2: the cell '30' lies past"),
        ('exponent,note\n67,"a\n71,b\n', "line 2: a quote is not closed"),
        ("exponent,factor\n67,193707723\n", "line 2: 193707723 is not a proper factor of M67"),
        ("exponent,factor\n7,127\n", "127 is not a proper factor of M7"),
        ("exponent,factor\n29,256999\n", "line 2: the factor 256999 is not prime"),
        ("exponent,factor\n67,7.61838E+11\n", "A spreadsheet seems to have rounded it"),
        ("Factor=67,20,30\nTest=71,20,1\n", "line 2: 'Test=71,20,1' is not trial factoring"),
        ("Factor=N/A,67,20\n", "line 1: an assignment is written"),
        ("# nothing\n", "list: it lists no exponent"),
        ("PK\x03\x04\0\0", "it is not text"),
        pytest.param("67\n" * 2000001, "2000000 numbers at most", id="too long"),
    ],
)
def test_a_bad_list_is_named_and_adds_nothing(machine, text, message):
    (machine.folder / "list").write_text(text)
    done = machine.divvy("run", "mersenne", "--list", "list", "--bits", "1:30")
    assert done.returncode == 2 and message in done.stderr
    assert not (machine.folder / "divvy.db").exists()


def test_a_list_starts_at_its_depths_and_no_export_claims_them(machine):
    (machine.folder / "list").write_text(LIST)
    status = machine.run("--list", "list", "--bits", "1:28", "--by-level", "--skip-factored")
    assert [each["number"] for each in status["known_factors"]] == ["M67", "M71"]
    assert (status["levels"], status["numbers_ended"]) == ([{"bits": 28, "numbers": 2}], 2)
    ranges = {"101": "24:28", "1000003": "1:28"}
    alone = [machine.run(p, "--bits", bits, "--again") for p, bits in ranges.items()]
    assert int(status["canary"]) == sum(int(each["canary"]) for each in alone)
    (number,) = show(machine, "M101", "--ledger", "divvy.db")
    depths = [number[f"{kind}_below"] for kind in ("searched", "imported", "reached")]
    assert depths == [None, str(2**24), str(2**28)]
    rows = table(machine, "--job", "1")
    assert [rows["M67"][key] for key in ("searched_below", "imported_factors")] == ["", "193707721"]
    lines = output(machine, "export", "--format", "gimps", "--job", "1").splitlines()
    claims = [(line["exponent"], line["bitlo"], line["status"]) for line in map(json.loads, lines)]
    assert claims == [(101, 24, "NF"), (1000003, 1, "NF")]
    machine.check_ledger()


def test_the_map_and_the_counts_follow_a_job_by_level(machine, server):
    machine.add("100003", "100019", "--bits", "30:34", "--by-level")
    for folder in ("first", "second"):
        output(machine, "batch", "lease", folder, "--size", "1e9")
        output(machine, "batch", "compute", folder, "--device", machine.device)
        output(machine, "batch", "return", folder)
    assert server.get("/v1/jobs/1")["levels"] == [{"bits": 32, "numbers": 2}]
    for band in server.get("/v1/views/map?job=1")["bands"]:
        done = [round(cell[1] / 1000) for cell in band["cells"]]
        assert done == [1] * 32 + [0] * 32


def test_run_with_no_search_resumes_what_is_unfinished(machine):
    assert "there is no ledger divvy.db" in machine.divvy("run").stderr
    server = machine.serve()
    (machine.folder / "list").write_text(LIST)
    machine.add("--list", "list", "--bits", "1:26", "--again")
    machine.add("--primes", "0:1000", search="trimod")
    output(machine, "job", "pause", str(machine.add("103", "--bits", "1:20")))
    output(machine, "job", "priority", "2", "5")
    server.process.terminate()
    finish(server.process)
    lines = output(machine, "run", "--json", "--device", machine.device).splitlines()
    jobs = [(job["id"], job["complete"]) for job in map(json.loads, lines)]
    assert jobs == [(2, True), (1, True)]
    assert "no job that is active and unfinished" in machine.divvy("run").stderr


@pytest.mark.skipif(not OLD_DIVVY, reason="$DIVVY_OLD_PROGRAM names no build of divvy 0.2.0")
def test_the_last_release_left_coverage_and_works_on_every_new_kind_of_job(machine):
    def old(*words):
        finish(machine.launch(OLD_DIVVY, *words, "--device", "cpu:1"))

    old("run", "mersenne", "67", "101", "--bits", "1:26")
    server = machine.serve()
    assert show(machine, "M101")[0]["searched_below"] == str(2**26)
    (machine.folder / "list").write_text(LIST)
    machine.add("--list", "list", "--bits", "1:29", "--by-level", "--skip-factored")
    machine.add("59:110", "--bits", "1:30")
    machine.add("3:50", "--bits", "1:20", "--by-level", "--again", search="fibonacci")
    machine.add("--primes", "0:1e4", "--offset=-9:9", "--smallest", "--again", search="trimod")
    old("work", "--exit-when-idle")
    jobs = server.get("/v1/jobs")["jobs"]
    assert [(job["complete"], job["units_rejected"]) for job in jobs] == [(True, 0)] * 5
    assert jobs[1]["work_reused"] > 0
    machine.check_ledger()


@pytest.mark.skipif(not GOOGOLPLEX.exists(), reason="the ledger of a real search is not there")
def test_a_real_ledger_of_the_last_release_counts_as_coverage(machine):
    shutil.copyfile(GOOGOLPLEX, machine.folder / "divvy.db")
    (number,) = show(machine, "10^10^100-437", "--ledger", "divvy.db")
    assert number["searched_below"] == str(2 * 10**14)
    assert [(f["factor"], f["volunteer"]) for f in number["factors"]] == [
        ("197408130363263", "operator")
    ]
    words = ("--tower", "10^10^100", "--offset=-1000:1001", "--primes", "0:2e14")
    status = machine.run(*words, search="trimod")
    assert (status["units_done"], status["canary"]) == (0, "6270424651315")
    assert (status["factor_count"], status["offsets"]["without_factor"]) == (9210, "33")
