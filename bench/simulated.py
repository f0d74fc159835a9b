"""Simulated workers for bench/load.py. They scan nothing: they read the ringers from the ledger."""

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

    def __init__(self, port: int) -> None:
        self.port, self.poller = port, select.epoll()
        self.calls: dict[int, Call] = {}

    def call(self, path: str, token: str, body: Reply | None, handler: Handler | None) -> None:
        text = json.dumps(body) if body else ""
        call = Call(socket.socket(), time.monotonic(), handler)
        call.link.connect(("127.0.0.1", self.port))
        call.link.sendall(
            f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n"
            f"Authorization: Bearer {token}\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()
        )
        self.calls[call.link.fileno()] = call
        self.poller.register(call.link, select.EPOLLIN)

    def poll(self) -> None:
        for descriptor, _ in self.poller.poll(0.002):
            call = self.calls[descriptor]
            if piece := call.link.recv(65536):
                call.received += piece
                continue
            del self.calls[descriptor]
            call.link.close()
            head, _, text = call.received.partition(b"\r\n\r\n")
            if head[9:12] != b"200":
                raise RuntimeError(f"the coordinator answered {call.received!r}")
            if call.handler:
                call.handler(json.loads(text), time.monotonic() - call.began)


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

    def lease(self, worker: int) -> None:
        def take(reply: Reply, seconds: float) -> None:
            self.leases[worker] = reply["lease"]
            self.lease_times.append(seconds)
            self.heartbeat_seconds = reply["lease"]["heartbeat_seconds"]
            self.busy.remove(worker)

        self.busy.add(worker)
        names = {"name": f"w{worker}", "device": "gpu:0", "model": "simulated", "build": "load"}
        keys = {"identity": f"{worker:032x}", "session": f"{worker:032x}"}
        self.post(
            worker,
            "/v1/leases",
            {**names, **keys, "rates": {"mersenne": UNIT_K / 60}, "holding": []},
            take,
        )

    def turn(self, worker: int) -> None:
        def take(reply: Reply, _: float) -> None:
            if reply["outcome"] != "accepted":
                raise RuntimeError(f"a result was not accepted: {reply}")
            self.accepted += 1
            self.lease(worker)

        self.busy.add(worker)
        lease = self.leases.pop(worker)
        [(blob,)] = self.ledger.execute("SELECT ringers FROM leases WHERE key = ?", (lease["id"],))
        numbers = [int.from_bytes(hit, "big") for hit, in struct.iter_unpack("8x24s", blob)]
        hits = [f"{EXPONENT}:{number >> 64}:{number % 2**64}" for number in numbers]
        begin, end = (max(int(lease[key].split(":")[1]), FIRST_K) for key in ("begin", "end"))
        result = {"lease": lease["id"], "reached": lease["end"], "hits": hits, "seconds": 60}
        self.post(
            worker,
            "/v1/results",
            {**result, "canary": str(open_below(end) - open_below(begin))},
            take,
        )

    def heartbeat(self, worker: int) -> None:
        if lease := self.leases.get(worker):
            beat = {"id": lease["id"], "work": 1, "rate": UNIT_K / 60}
            self.post(worker, "/v1/heartbeats", {"leases": [beat]}, lambda reply, seconds: None)
