"""Simulated workers for bench/load.py. They scan nothing: they read the ringers from the ledger."""

import collections
import itertools
import json
import math
import select
import socket
import sqlite3
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

EXPONENT, WHEEL = 140000041, 4620
UNIT_K = 10**7
IS_OPEN = [
    (q := 2 * k * EXPONENT + 1) % 8 in (1, 7) and math.gcd(q, 1155) == 1 for k in range(WHEEL)
]
OPEN_BEFORE = [0, *itertools.accumulate(IS_OPEN)]
FIRST_K = (2**74 - 1) // EXPONENT + 1

Reply = dict[str, Any]
Handler = Callable[[Reply, float], None]


def open_below(k: int) -> int:
    return k // WHEEL * OPEN_BEFORE[WHEEL] + OPEN_BEFORE[k % WHEEL]


@dataclass
class Call:
    link: socket.socket
    began: float
    handler: Handler | None  # without one, the reply is not parsed
    received: bytes = b""


class Network:
    """Makes HTTP calls on loopback, each on a connection of its own, as `divvy work` does."""

    def __init__(self, port: int, allows_refusals: bool = False) -> None:
        self.port, self.poller = port, select.epoll()
        self.allows_refusals = allows_refusals
        self.statuses = collections.Counter[int]()
        self.calls: dict[int, Call] = {}

    def call(
        self,
        path: str,
        token: str,
        body: Reply | str | None,
        handler: Handler | None,
        source: str | None = None,
    ) -> None:
        """Sends a GET, or a POST if there is a body. `source` is the caller's loopback address."""
        text = json.dumps(body) if isinstance(body, dict) else body or ""
        call = Call(socket.socket(), time.monotonic(), handler)
        if source:
            call.link.bind((source, 0))
        call.link.connect(("127.0.0.1", self.port))
        call.link.sendall(
            f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n"
            f"Authorization: Bearer {token}\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()
        )
        self.calls[call.link.fileno()] = call
        self.poller.register(call.link, select.EPOLLIN)

    def poll(self, seconds: float = 0.002) -> None:
        for descriptor, _ in self.poller.poll(seconds):
            call = self.calls[descriptor]
            if piece := call.link.recv(65536):
                call.received += piece
                continue
            del self.calls[descriptor]
            call.link.close()
            head, _, text = call.received.partition(b"\r\n\r\n")
            status = int(head[9:12] or 0)
            self.statuses[status] += 1
            if status != 200 and not self.allows_refusals:
                raise RuntimeError(f"the coordinator answered {call.received!r}")
            if status == 200 and call.handler:
                call.handler(json.loads(text), time.monotonic() - call.began)

    def await_replies(self, most: int = 0) -> None:
        while len(self.calls) > most:
            self.poll()


def lease_request(worker: int, rates: dict[str, float], job: int | None = None) -> Reply:
    names = {"name": f"w{worker}", "device": "gpu:0", "model": "simulated", "build": "load"}
    keys = {"identity": f"{worker:032x}", "session": f"{worker:032x}"}
    return {**names, **keys, "rates": rates, "holding": [], **({"job": job} if job else {})}


def k_range(lease: Reply) -> tuple[int, int]:
    """A lease may begin before its job's first k, and may end at the start of the next row."""
    first, last = map(int, lease["spec"].get("k", f"{FIRST_K}:{2 * FIRST_K}").split(":"))
    begin, end = (int(lease[key].split(":")[1]) for key in ("begin", "end"))
    return max(begin, first), end or last


def lacks_match(width: int, tags: bytes, hits: bytes, others: bytes) -> bool:
    """Says whether a run with these tags and hits should have reported one of the other hits."""
    slots = struct.unpack(">16Q", tags)
    return any(
        value % 2**width == slots[value % 16] and point not in hits
        for point, value in struct.iter_unpack(">24sQ", others)
    )


@dataclass
class Fleet:
    """The simulated workers. Each holds one lease, and in a turn reports it and takes the next."""

    network: Network
    ledger: sqlite3.Connection
    tokens: list[str]
    leases: dict[int, Reply] = field(default_factory=dict)
    busy: set[int] = field(default_factory=set)
    lease_times: list[float] = field(default_factory=list)
    accepted: int = 0
    heartbeat_seconds: float = 10

    def post(self, worker: int, path: str, body: Reply, handler: Handler) -> None:
        self.network.call(path, self.tokens[worker % len(self.tokens)], body, handler)

    def lease(self, worker: int, job: int | None = None) -> None:
        def take(reply: Reply, seconds: float) -> None:
            if reply["lease"]:
                self.leases[worker] = reply["lease"]
                self.heartbeat_seconds = reply["lease"]["heartbeat_seconds"]
            self.lease_times.append(seconds)
            self.busy.remove(worker)

        self.busy.add(worker)
        self.post(worker, "/v1/leases", lease_request(worker, {"mersenne": UNIT_K / 60}, job), take)

    def would_expose(self, key: str) -> bool:
        """A second run's ringer may match a tag of the first run, which then is proved false."""
        rows = self.ledger.execute(
            "SELECT a.tag_width, a.tags, a.hits, b.tag_width, b.tags, b.ringers "
            "FROM leases AS b JOIN leases AS a ON a.id = b.repeats WHERE b.key = ?",
            (key,),
        )
        return any(
            lacks_match(first_width, first_tags, hits, ringers)
            or lacks_match(width, tags, ringers, hits)
            for first_width, first_tags, hits, width, tags, ringers in rows
        )

    def turn(self, worker: int) -> None:
        def take(reply: Reply, _: float) -> None:
            if reply["outcome"] != ("released" if gives_back else "accepted"):
                raise RuntimeError(f"a result was not accepted: {reply}")
            self.accepted += not gives_back
            self.lease(worker)

        self.busy.add(worker)
        lease = self.leases.pop(worker)
        [(blob,)] = self.ledger.execute("SELECT ringers FROM leases WHERE key = ?", (lease["id"],))
        numbers = [int.from_bytes(hit, "big") for hit, in struct.iter_unpack("8x24s", blob)]
        exponent = lease["spec"]["exponents"][0]
        hits = [f"{exponent}:{number >> 64}:{number % 2**64}" for number in numbers]
        begin, end = k_range(lease)
        result = {"lease": lease["id"], "reached": lease["end"], "hits": hits, "seconds": 60}
        result["canary"] = str(open_below(end) - open_below(begin))
        if gives_back := self.would_expose(lease["id"]):
            result.update(reached=lease["begin"], hits=[], canary="0")
        self.post(worker, "/v1/results", result, take)

    def heartbeat(self, worker: int) -> None:
        if lease := self.leases.get(worker):
            beat = {"id": lease["id"], "work": 1, "rate": UNIT_K / 60}
            self.post(worker, "/v1/heartbeats", {"leases": [beat]}, lambda reply, seconds: None)
