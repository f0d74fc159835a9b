"""Imitates a worker, and a network that misbehaves between a worker and the coordinator."""

import contextlib
import http.client
import http.server
import json
import threading

from harness import TOKEN, open_candidates

JOB = {"search": "mersenne", "exponents": ["100393"], "k": "1:120000"}
ASK = {
    "identity": "a" * 32,
    "session": "b" * 32,
    "name": "rig",
    "device": "cpu:1",
    "model": "Python",
    "build": "test",
    "rates": {"mersenne": 500},
    "holding": [],
}
FACTORS = [1606289, 3011791, 23038185641]


def scan(lease):
    """Returns the result of a lease of JOB. It follows docs/protocol.md, not divvy's code."""
    p, width, slots = 100393, lease["tags"]["width"], lease["tags"]["slots"]
    begin, end = (int(lease[key].split(":")[1]) for key in ("begin", "end"))
    begin, end = max(begin, 1), end or 120000
    hits = []
    for k in range(begin, end):
        q = 2 * k * p + 1
        residue = pow(2, p, q) - 1
        if residue % 2**width == int(slots[residue % 16]) and q % 8 in (1, 7):
            if residue == 0 or pow(3, q - 1, q) == 1:
                hits.append(f"{p}:{k}:{residue % 2 ** 64}")
    return {
        "lease": lease["id"],
        "reached": lease["end"],
        "seconds": 0.1,
        "hits": hits,
        "canary": str(open_candidates(p, begin, end)),
    }


def ask(number, **changes):
    """Returns the lease request of the worker with this number."""
    return {**ASK, "identity": f"{number:032x}", "session": f"{number:031x}f", **changes}


def park(server, failure="too hot", tokens=(TOKEN,) * 3):
    """Fails the first open unit on three machines, which also quarantines the first of them."""
    for number in (1, 1, 1, 2, 3):
        lease = server.post("/v1/leases", ask(number), tokens[number - 1])["lease"]
        broken = {"lease": lease["id"], "reached": lease["begin"], "canary": "0", "hits": []}
        server.post("/v1/results", {**broken, "seconds": 0, "failure": failure}, tokens[number - 1])


class Relay(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        token = self.headers["Authorization"].split()[1]

        def forward():
            status, reply = self.server.coordinator.call("POST", self.path, body, token)
            return status, json.dumps(reply).encode()

        with contextlib.suppress(OSError, http.client.HTTPException):
            if answer := self.server.meddle(self.path, forward):
                self.send_response(answer[0])
                self.send_header("Content-Length", str(len(answer[1])))
                self.end_headers()
                self.wfile.write(answer[1])

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def proxy(coordinator, meddle):
    """Yields a URL. meddle(path, forward) gives each post's status and body, or None to hang up."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.coordinator, server.meddle = coordinator, meddle
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
