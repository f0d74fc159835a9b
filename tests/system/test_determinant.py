"""The determinant search through a coordinator: blobs, resuming, audits, and workers that lie."""

import base64
import csv
import hashlib
import json
import math
import random
import struct

import pytest

from harness import finish, wait_for
from mocks import ask, proxy

LARGE = 100  # an order whose primes are shared among units


def is_prime(n):
    return all(pow(base, n - 1, n) == 1 for base in (2, 3, 5, 7))


PRIMES = [n for n in range(2**50 - 1, 2**50 - 4000, -2) if is_prime(n)]


def planted(order, seed, bits=14):
    """A product of two triangular matrices, and its determinant."""
    draw = random.Random(seed)
    lower, upper = (
        [[draw.randrange(-(2**bits), 2**bits) | 1 for _ in range(i + 1)] for i in range(order)]
        for _ in range(2)
    )
    matrix = [[sum(a * b for a, b in zip(row, column)) for column in upper] for row in lower]
    return matrix, math.prod(lower[i][i] * upper[i][i] for i in range(order))


def save(machine, orders):
    made = [planted(order, seed) for seed, order in enumerate(orders)]
    text = "\n".join("".join(" ".join(map(str, row)) + "\n" for row in rows) for rows, _ in made)
    (machine.folder / "m.txt").write_text(text)
    return made


def prime_count(rows):
    bits = (math.prod(sum(x * x for x in row) for row in rows).bit_length() + 1) // 2
    return -(-(bits + 2) // 50) + 1


def work(server, made, number, token, rate=1e9, lie=lambda row, column: 0):
    """Does one unit from the known answers, adding `lie` to each. None if there is no unit."""
    request = ask(number, rates={"determinant": rate})
    if not (lease := server.post("/v1/leases", request, token)["lease"]):
        return None
    begin, end = (tuple(map(int, lease[key].split(":"))) for key in ("begin", "end"))
    hits = [
        f"{row}:{column}:{(value + lie(row, column)) % PRIMES[column]}"
        for row, (rows, value) in enumerate(made)
        for column in range(prime_count(rows))
        if begin <= (row, column) < end
    ]
    result = {"lease": lease["id"], "reached": lease["end"], "seconds": 0, "hits": hits}
    return server.post("/v1/results", {**result, "canary": str(len(hits))}, token)


def determinants(machine):
    return [int(value) for value in machine.json("status", "1")["determinants"]]


def quarantined(server):
    return [
        each["name"] for each in server.get("/v1/volunteers")["volunteers"] if each["quarantine"]
    ]


@pytest.mark.scans
def test_a_job_survives_a_killed_coordinator_and_a_lost_page(machine):
    made = save(machine, [3, LARGE, 1, LARGE, 2] + [20] * 330)
    server = machine.serve("--unit-seconds", "0.01")
    assert machine.add("m.txt", search="determinant") == machine.add("m.txt", search="determinant")
    assert machine.count("blobs") == 2
    token = machine.volunteer("ann")
    for _ in range(2):  # the first matrix, and a part of the second
        assert work(server, made, 1, token, rate=1)["outcome"] == "accepted"
    assert machine.divvy("status", "1").stdout.startswith("Job 1 (335 matrices of orders 1 to 100)")
    machine.check_ledger()
    server.process.kill()
    server.process.wait()

    server = machine.serve("--unit-seconds", "0.01")
    reads = []

    def lose_a_page(path, forward):
        reads.extend([path] * (path == "/v1/blob-reads"))
        return None if path == "/v1/blob-reads" and len(reads) == 2 else forward()

    with proxy(server, lose_a_page) as url:
        finish(machine.worker("--server", url, DIVVY_TOKEN=token))
    assert len(reads) == 3
    assert determinants(machine) == [value for _, value in made]
    assert machine.count("units WHERE substr(stop, 9) != zeroblob(16)") > 0  # ends inside a matrix
    machine.check_ledger()


def test_a_worker_that_does_not_know_the_search_gets_other_work(machine, server):
    save(machine, [2])
    machine.add("m.txt", search="determinant")
    machine.add("100393", "--k", "1:1000")
    assert server.post("/v1/leases", ask(1))["lease"]["job"] == 2


def test_a_blob_must_be_whole_and_true_to_its_name(machine, server):
    data = struct.pack("<3Ii I", 1, 1, 1, -7, 2)
    name = hashlib.blake2b(data, digest_size=32).hexdigest()
    spec = {"search": "determinant", "input": name}

    def page(content=data, **changes):
        encoded = base64.b64encode(content).decode()
        return {"hash": name, "size": len(data), "page": 0, "bytes": encoded, **changes}

    assert server.call("POST", "/v1/jobs", spec)[0] == 404
    for bad in (page(page=1), page(page=-1), page(size=2**28 + 1), page(b"x"), page(bytes="*")):
        assert server.call("POST", "/v1/blobs", bad)[0] == 400
    assert server.call("POST", "/v1/blobs", page(), machine.volunteer("ann"))[0] == 403
    server.post("/v1/blobs", page(data[::-1]))
    assert "another hash" in server.call("POST", "/v1/jobs", spec)[1]["error"]
    server.post("/v1/blobs", page())
    server.post("/v1/jobs", spec)
    server.post("/v1/blobs", page(data[::-1]))
    assert server.post("/v1/blob-reads", {"hash": name, "page": 0}) == page()
    assert server.call("POST", "/v1/blob-reads", {"hash": name, "page": 1})[0] == 404
    assert server.call("POST", "/v1/blob-reads", {"hash": name, "page": 0}, None)[0] == 401
    finish(machine.worker())
    assert machine.json("status", "1")["determinants"] == ["-7/2"]


@pytest.mark.parametrize(
    "lie, reason",
    [
        (lambda row, column: (row, column) == (57, 3), "matrix 58 disagree with its spare prime"),
        (lambda row, column: 1, "is wrong"),
    ],
    ids=["one residue", "every determinant"],
)
def test_a_false_batch_is_rejected_and_leaves_nothing(machine, server, lie, reason):
    made = save(machine, [20] * 200)
    machine.add("m.txt", search="determinant")
    token = machine.volunteer("eve")
    reply = work(server, made, 1, token, lie=lie)
    assert reply["outcome"] == "rejected" and reason in reply["reason"]
    assert determinants(machine) == []
    assert work(server, made, 1, token)["outcome"] == "accepted"
    assert determinants(machine) == [value for _, value in made]


def test_one_false_determinant_in_a_batch_is_caught_by_an_audit_and_a_second_run(machine, server):
    made = save(machine, [20] * 300)
    machine.add("m.txt", search="determinant")
    eve = machine.volunteer("eve")
    for attempt in range(1, 9):  # each escapes the spot checks 19 times in 20
        if work(server, made, attempt, eve, lie=lambda row, _: row == 57)["outcome"] == "accepted":
            break
    assert determinants(machine)[57] == made[57][1] + 1
    assert "the determinant of matrix 58 is wrong" in machine.divvy("audit").stdout

    assert work(server, made, 20, machine.volunteer("ann"))["outcome"] == "accepted"
    assert quarantined(server) == ["eve"]
    assert determinants(machine) == [value for _, value in made]
    machine.check_ledger()


def test_a_false_second_run_does_not_harm_the_first(machine, server):
    made = save(machine, [LARGE])
    machine.add("m.txt", search="determinant")
    work(server, made, 1, machine.volunteer("ann"))
    reply = work(server, made, 2, machine.volunteer("eve"), rate=1, lie=lambda _, c: c == 5)
    assert reply["reason"] == "the residue at 0:5 does not recompute"
    assert (quarantined(server), determinants(machine)) == ([], [made[0][1]])


def test_a_lie_in_a_shared_matrix_that_fools_the_spare_prime_is_traced(machine):
    made = save(machine, [LARGE])
    server = machine.serve("--double-check", "0")
    machine.add("m.txt", search="determinant")
    eve = machine.volunteer("eve")
    count = prime_count(made[0][0])
    others = math.prod(PRIMES[2:count])  # a multiple of all but two of Eve's eight primes
    for machine_number in range(10, 50):  # A machine that fails twice is given another span.
        reply = work(server, made, machine_number, eve, rate=1, lie=lambda *_: others)
        if reply["outcome"] == "accepted":
            break
        server.post("/v1/pardons", {"name": "eve"})  # The spot check hit one of the two.
    while work(server, made, 2, eve) and not server.get("/v1/jobs/1")["units_reopened"]:
        pass
    assert "the determinant of matrix 1 is wrong" in server.process.log.read_text()
    assert (determinants(machine), quarantined(server)) == ([], [])
    machine.check_ledger()

    finish(machine.worker())
    assert (determinants(machine), quarantined(server)) == ([made[0][1]], ["eve"])
    machine.check_ledger()


def test_reopening_a_part_takes_back_the_determinant(machine, server):
    made = save(machine, [LARGE])
    machine.add("m.txt", search="determinant")
    work(server, made, 1, machine.volunteer("ann"), rate=1)
    finish(machine.worker())
    wait_for(lambda: determinants(machine))
    assert machine.divvy("job", "reopen", "--volunteer", "ann").returncode == 0
    assert determinants(machine) == []
    finish(machine.worker())
    assert determinants(machine) == [made[0][1]]
    machine.check_ledger()


@pytest.mark.scans
def test_an_export_carries_the_matrices_and_is_audited_in_full(machine):
    made = save(machine, [2, LARGE])
    machine.run("m.txt", "--unit-seconds", "0.01", search="determinant")
    rows = csv.DictReader(machine.divvy("export", "--format", "csv").stdout.splitlines())
    assert [(row["index"], int(row["value"].lstrip("'"))) for row in rows] == [
        ("1", made[0][1]),
        ("2", made[1][1]),
    ]
    lines = machine.divvy("export").stdout.splitlines(keepends=True)
    kinds = [json.loads(line)["type"] for line in lines]
    value = f'"{made[1][1]}"'

    def audit(text):
        (machine.folder / "export").write_text(text)
        done = machine.divvy("audit", "export")
        return done.stdout + done.stderr

    def without(kind):
        return "".join(line for line, each in zip(lines, kinds) if each != kind)

    assert audit("".join(lines)).endswith("no fault.\n")
    assert "does not follow" in audit("".join(lines).replace(value, '"1"'))
    assert "columns of the finding" in audit(
        "".join(lines).replace(f'"value":{value}', '"value":"1"')
    )
    assert "is not listed" in audit(without("finding"))
    assert "the input of job 1 is missing" in audit(without("blob"))
