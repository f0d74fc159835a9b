"""What a client makes of the redirects and refusals of a proxy in front of the coordinator."""

import contextlib
import http.server
import threading

import pytest

from harness import wait_for


class Front(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls += 1
        status, headers, body = self.server.replies[: self.server.calls][-1]
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value.replace("PATH", self.path))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def front(machine, *replies):
    """Stands at the machine's DIVVY_SERVER, gives these replies in turn, and repeats the last."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Front) as server:
        server.replies, server.calls = replies, 0
        machine.env["DIVVY_SERVER"] = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def redirect(status, location):
    return status, {"Location": location}, b""


@pytest.mark.parametrize(
    "status, address",
    [(301, "https://127.0.0.1:1"), (302, "https://127.0.0.1:1"), (308, "http://localhost:1/new")],
)
def test_a_coordinator_that_has_moved_is_named_and_not_called_again(machine, status, address):
    for words in (["status"], ["work", "--device", "cpu:1"]):
        with front(machine, redirect(status, address + "PATH")) as server:
            done = machine.divvy(*words)
        assert (done.returncode, server.calls) == (2, 1)
        assert f"redirects to {address}: if that is the coordinator" in done.stderr


NO_WORK = (200, {}, b'{"lease": null, "idle": true, "retry_seconds": 0.01}')


@pytest.mark.parametrize(
    "replies, said",
    [
        ([NO_WORK, redirect(301, "https://127.0.0.1:1PATH")], "redirects to https://127.0.0.1:1:"),
        ([redirect(302, "http://localhost:1/in?to=PATH")], "http://localhost:1/in, which may be"),
        ([(403, {}, b'{"error": "blocked"}')], "(HTTP 403: blocked)"),
        ([(401, {}, b'{"error": "log in"}')], "(HTTP 401: log in)"),
        ([(400, {}, b'{"error": "no upstream", "status": 400}')], "(HTTP 400: no upstream)"),
    ],
    ids=["moved-in-mid-search", "portal", "403", "401", "400"],
)
def test_a_worker_outlasts_what_may_clear_up(machine, replies, said):
    with front(machine, *replies) as server:
        worker = machine.start("work", "--device", "cpu:1")
        wait_for(lambda: server.calls > len(replies) or worker.poll() is not None)
        assert worker.poll() is None and said in worker.log.read_text()


@pytest.mark.parametrize("words", ["status", "batch lease units --size 1e6"])
def test_a_command_reports_a_long_pause_and_does_not_sleep_through_it(machine, words):
    with front(machine, (503, {"Retry-After": "3600"}, b"Down for maintenance")) as server:
        done = machine.divvy(*words.split())
    assert (done.returncode, server.calls) == (1, 1), done.stderr
    assert "(HTTP 503), and asks for a pause of 1h00m" in done.stderr
