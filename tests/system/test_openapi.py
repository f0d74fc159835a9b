"""docs/openapi.yaml, held to the server's routes and to its real replies."""

import hashlib
import re

import jsonschema
import pytest
import yaml

from harness import ROOT, TOKEN, finish
from mocks import JOB, ask, park, scan

API = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
OPERATIONS = {(method.upper(), path) for path, item in API["paths"].items() for method in item}

# Beside JOB, enough to show every kind of finding.
SEARCHES = [
    ("mersenne", "31", "67", "--bits", "1:28"),
    ("mersenne", "29", "--bits", "18:19"),
    ("mersenne", "29", "101", "--bits", "1:14", "--by-level", "--skip-factored"),
    ("trimod", "--primes", "7:200", "--offset", "20:26"),
    ("wagstaff", "29", "31", "--bits", "1:17"),
    ("fibonacci", "19", "23", "--bits", "1:10"),
    ("fibonacci-primes", "80:135"),
    ("determinant", "matrices.txt"),
    ("fermat", "7:15", "--k", "1:100"),
]


def strict(node):
    """With references followed and allOf merged, and no key allowed that is not described."""
    if isinstance(node, list):
        return [strict(each) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, components, kind, name = node["$ref"].split("/")
        return strict(API[components][kind][name])
    node = {key: strict(value) for key, value in node.items()}
    for part in node.pop("allOf", []):
        node["type"] = part["type"]
        node["required"] = node.get("required", []) + part.get("required", [])
        node["properties"] = {**node.get("properties", {}), **part["properties"]}
    return {"additionalProperties": False, **node} if "properties" in node else node


def validate(value, described):
    schema = described["content"]["application/json"]["schema"]
    jsonschema.validate(value, schema)  # This checks the schema too, by the newest draft it knows.


class Described:
    """A server whose every exchange must be as the file says."""

    def __init__(self, server):
        self.server, self.seen = server, set()

    def call(self, method, target, body=None, status=200, **token):
        path, _, query = target.partition("?")
        path = re.sub(r"/\d+$", "/{id}", path)
        path = re.sub(r"^/v1/numbers/.*", "/v1/numbers/{name}", path)
        operation = strict(API["paths"][path][method.lower()])
        names = {each["name"] for each in operation.get("parameters", [])}
        assert set(re.findall(r"(\w+)=", query)) <= names
        came, reply = self.server.call(method, target, body, **token)
        assert came == status, reply
        validate(reply, operation["responses"]["200" if status == 200 else "default"])
        if status == 200:
            self.seen.add((method, path))
        if status == 200 and body:
            validate(body, operation["requestBody"])
        return reply

    def post(self, path, body, token=TOKEN):
        return self.call("POST", path, body, token=token)

    def read_all(self, jobs):
        targets = [path for method, path in sorted(OPERATIONS) if method == "GET"]
        for path in targets:
            wanted = strict(API["paths"][path]["get"]).get("parameters", [])
            if path != "/metrics" and not any(each.get("required") for each in wanted):
                self.call("GET", path)
        for name in ("M31", "M67", "M101", "10%5E%5E10+23"):
            self.call("GET", f"/v1/numbers/{name}")
        for job in jobs:
            for target in ("jobs/", "smallest-factors?job=", "rows?row=67&job=", "views/map?job="):
                self.call("GET", f"/v1/{target}{job}")
            for view in ("jobs", "job", "offsets", "findings"):
                self.call("GET", f"/v1/views/{view}?job={job}")
        self.call("GET", "/v1/views/numbers?match=67")
        self.call("GET", "/v1/views/volunteer?volunteer=operator")


def test_every_route_is_described():
    def table(path, name):
        return re.search(rf"{name}\[\] = {{(.*?)\n}};", (ROOT / path).read_text(), re.S)[1]

    routes = set()
    rows = table("server/routes/table.c", "ROUTES")
    for path, handlers in re.findall(r'{"(/.*?)",(.*?)}', rows, re.S):
        path += ("{name}" if "takes_name" in handlers else "{id}") * path.endswith("/")
        routes |= {
            (method, path)
            for method, prefix in (("GET", "get_"), ("POST", "handle_"))
            if prefix in handlers
        }
        assert {("GET", path), ("POST", path)} & routes, f"cannot tell the method of {path}"
    routes |= {
        ("GET", path) for path in re.findall(r'"(/.*?)"', table("server/views/views.c", "VIEWS"))
    }
    assert routes | {("GET", "/v1/about"), ("GET", "/downloads/{name}")} == OPERATIONS


def test_the_check_refuses_a_key_too_many_or_too_few():
    described = strict(API["paths"]["/v1/views/workers"]["get"]["responses"]["200"])
    good = {"workers": [], "next": None, "total": 0, "as_of": 1}
    validate(good, described)
    for bad in ({**good, "more": 1}, {"workers": [], "next": None}, {**good, "next": "1"}):
        with pytest.raises(jsonschema.ValidationError):
            validate(bad, described)


def operate(api):
    place = {"hash": hashlib.blake2b(b"abc", digest_size=32).hexdigest(), "page": 0}
    api.post("/v1/blobs", {**place, "size": 3, "bytes": "YWJj"})
    api.post("/v1/blob-reads", place)
    snapshot = api.post("/v1/snapshots", {"for": "a test"})["snapshot"]
    api.post("/v1/snapshot-reads", {"snapshot": snapshot, "offset": 0})
    api.post("/v1/volunteers", {"name": "ann", "token_hash": "c" * 32, "leases": 4})
    api.post("/v1/allowances", {"name": "ann", "days": 2})
    api.post("/v1/revocations", {"name": "ann"})
    secret_hash = hashlib.blake2b(b"secret", digest_size=16).hexdigest()
    api.post("/v1/invites", {"secret_hash": secret_hash, "uses": 2, "days": 1})
    api.post("/v1/invite-checks", {"invite": "secret"})
    api.post("/v1/joins", {"invite": "secret", "name": "bo", "token_hash": "e" * 32})
    api.post("/v1/invite-revocations", {"id": 1, "accounts": True})
    api.post("/v1/pardons", {"name": "ann"})
    api.post("/v1/reopenings", {"volunteer": "ann"})
    api.call("POST", "/v1/jobs", JOB, 401, token=None)
    api.call("GET", "/v1/jobs/99", None, 404)
    api.call("GET", "/v1/views/map", None, 400)


def work(api, job):
    park(api)
    lease = api.post("/v1/leases", ask(7, driver="1", job=job, build="divvy 0.1.0"))["lease"]
    api.post("/v1/results", {**scan(lease), "wants_summary": True})
    offline = ask(8, lease="d" * 32, work=1000, seconds=60)
    result = scan(api.post("/v1/offline-leases", offline)["lease"])
    api.post("/v1/offline-results", {**result, "model": "Python", "driver": "", "build": "test"})
    held = api.post("/v1/leases", ask(7))["lease"]["id"]
    pulses = [{"id": key, "work": 5, "rate": 500} for key in (held, lease["id"])]
    assert api.post("/v1/heartbeats", {"leases": pulses})["lost"]
    api.post(f"/v1/jobs/{job}", {"state": "paused", "priority": 1})
    assert api.post("/v1/leases", ask(9))["lease"] is None


def test_every_operation_answers_as_described(machine, server):
    api = Described(server)
    (machine.folder / "matrices.txt").write_text("1 2\n3 4/5\n")
    jobs = [machine.add(*words, search=search) for search, *words in SEARCHES]
    finish(machine.worker())
    jobs.append(api.post("/v1/jobs", JOB)["id"])
    work(api, jobs[-1])
    operate(api)
    api.read_all(jobs)
    kinds = API["paths"]["/metrics"]["get"]["responses"]["200"]["content"]
    assert server.fetch("/metrics")[0].headers.get_content_type() in kinds
    assert api.seen | {("GET", "/metrics"), ("GET", "/downloads/{name}")} == OPERATIONS


def test_an_empty_ledger_answers_as_described(server):
    Described(server).read_all([])
