"""The example proxy, in real nginx."""

import http.client
import ssl

import pytest

from deploying import do_the_main_job, free_ports, need
from harness import PATIENCE, ROOT, TOKEN, certify, wait_for

AROUND = """
    daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http {
        access_log off; client_body_temp_path body; proxy_temp_path proxy;
        fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
        include divvy.conf;
    }
"""


def start_nginx(machine, server):
    """Only the addresses and the certificate differ from the example. Returns the port."""
    [port] = free_ports(1)
    certify(machine, "site")
    site = (ROOT / "deploy/nginx/divvy.conf").read_text()
    for old, new in (
        ("listen 443 ", f"listen 127.0.0.1:{port} "),
        ("listen [::]:443 ssl;", ""),
        ("/etc/letsencrypt/live/divvy.example.org/fullchain.pem", "site.pem"),
        ("/etc/letsencrypt/live/divvy.example.org/privkey.pem", "site.key"),
        ("http://127.0.0.1:8423", server.url),
    ):
        assert old in site
        site = site.replace(old, new)
    (machine.folder / "divvy.conf").write_text(site)
    (machine.folder / "nginx.conf").write_text(AROUND)
    nginx = machine.launch(need("nginx"), "-e", "stderr", "-p", machine.folder, "-c", "nginx.conf")

    def is_up():
        assert nginx.poll() is None, nginx.log.read_text()
        return (machine.folder / "nginx.pid").exists()

    wait_for(is_up)
    return port


@pytest.fixture
def through_nginx(machine):
    port = start_nginx(
        machine, machine.serve("--trusted-proxy", "127.0.0.1", "--request-rate", "1")
    )
    machine.env.update(DIVVY_SERVER=f"https://127.0.0.1:{port}", DIVVY_CA_FILE="site.pem")
    context = ssl.create_default_context(cafile=machine.folder / "site.pem")

    def status(method, path, body=None, source="127.0.0.1", **headers):
        link = http.client.HTTPSConnection(
            "127.0.0.1", port, timeout=PATIENCE, source_address=(source, 0), context=context
        )
        link.request(method, path, body, headers)
        code = link.getresponse().status
        link.close()
        return code

    return status


def test_a_job_and_the_largest_request_pass_through(machine, through_nginx):
    do_the_main_job(machine)
    assert "cannot trust the certificate" in machine.divvy("status", DIVVY_CA_FILE=None).stderr
    largest = b'{"leases": []}'.ljust(2**20)
    assert through_nginx("POST", "/v1/heartbeats", largest, Authorization=f"Bearer {TOKEN}") == 200
    assert through_nginx("GET", "/healthz", source="127.0.0.2", Cookie="a=" + "x" * 15000) == 200


def test_each_reader_has_a_rate_limit_of_its_own(through_nginx):
    wait_for(lambda: through_nginx("GET", "/v1/status", source="127.0.0.2") == 429)
    others = [through_nginx("GET", "/v1/status", source=f"127.0.0.{n}") for n in range(3, 23)]
    # Addresses are hashed into 2,048 buckets, so once in 100 runs one of these shares the first's.
    assert set(others) <= {200, 429} and others.count(429) <= 3
