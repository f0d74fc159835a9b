"""The metrics and the alerts, by Prometheus's own promtool."""

import re

import yaml

from deploying import call, need
from harness import ROOT
from mocks import JOB, ask, park

FOLDER = ROOT / "deploy/prometheus"
RULES = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"][0]["rules"]


def test_the_metrics_pass_promtool_and_have_all_that_the_alerts_read(machine):
    promtool = need("promtool")
    assert (
        call(
            promtool,
            "check",
            "metrics",
            input=machine.serve("--ledger", "empty.db").fetch("/metrics")[1],
        )
        == ""
    )
    server = machine.serve()
    server.post("/v1/jobs", JOB)
    park(server)
    server.post("/v1/leases", ask(9), machine.volunteer('"} 1 \\n é {a="\\'))
    text = server.fetch("/metrics")[1]
    assert call(promtool, "check", "metrics", input=text) == ""
    read = {
        name for rule in RULES for name in re.findall(r'divvy_\w+(?:{\w+="\d+"})?', rule["expr"])
    }
    assert [name for name in read if not re.search(rf"^{re.escape(name)}[ {{]", text, re.M)] == []


def test_each_alert_fires_when_it_should_and_the_manual_says_what_to_do():
    call(need("promtool"), "check", "config", FOLDER / "prometheus.yml")
    call(need("promtool"), "test", "rules", FOLDER / "alerts.test.yml")
    names = {rule["alert"] for rule in RULES}
    assert set(re.findall(r'alertname="(\w+)"', (FOLDER / "alerts.test.yml").read_text())) == names
    assert set(re.findall(r"### (Divvy\w+)", (ROOT / "docs/operating.md").read_text())) == names
