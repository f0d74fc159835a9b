"""The manifests, without a cluster: they fit together, and their containers' commands work."""

import re

import pytest

from harness import ROOT, TOKEN, factors_of, finish, wait_for

yaml = pytest.importorskip("yaml", reason="needs PyYAML: run scripts/install-packages deploy")
FOLDER = ROOT / "deploy/kubernetes"


@pytest.fixture
def objects():
    names = yaml.safe_load((FOLDER / "kustomization.yaml").read_text())["resources"]
    found = [each for name in names for each in yaml.safe_load_all((FOLDER / name).read_text())]
    return {each["kind"]: each for each in found}


def container_of(workload):
    return workload["spec"]["template"]["spec"]["containers"][0]


def arguments_of(workload, root):
    """Makes the container's mounts under `root`, and moves its paths there. Each must be in one."""
    spec, container = workload["spec"], container_of(workload)
    volumes = {each["name"]: each for each in spec["template"]["spec"]["volumes"]}
    volumes.update((each["metadata"]["name"], {}) for each in spec.get("volumeClaimTemplates", []))
    for mount in container["volumeMounts"]:
        (folder := root / mount["mountPath"][1:]).mkdir(parents=True)
        if "secret" in volumes[mount["name"]]:
            (folder / "token").write_text(TOKEN)
    return [word.replace("=/", f"={root}/") for word in container["args"]]


def test_the_service_leads_from_the_workers_to_the_coordinator_alone(objects):
    service, coordinator, workers = (objects[k] for k in ("Service", "StatefulSet", "Deployment"))
    for workload in (coordinator, workers):
        labels = workload["spec"]["template"]["metadata"]["labels"].items()
        assert workload["spec"]["selector"]["matchLabels"].items() <= labels
        assert (service["spec"]["selector"].items() <= labels) == (workload is coordinator)
    [outer], [inner] = service["spec"]["ports"], container_of(coordinator)["ports"]
    assert outer["targetPort"] == inner["name"]
    assert f"--listen=0.0.0.0:{inner['containerPort']}" in container_of(coordinator)["args"]
    url = f"http://{service['metadata']['name']}:{outer['port']}"
    assert f"--server={url}" in container_of(workers)["args"]
    user = re.search(r"\nUSER (\d+)", (ROOT / "deploy/Containerfile").read_text())[1]
    assert workers["spec"]["template"]["spec"]["securityContext"]["runAsUser"] == int(user)


def test_the_containers_commands_do_a_job_and_stop_on_sigterm(machine, objects):
    machine.env.update(DIVVY_TOKEN=None, HOME=None)
    words = arguments_of(objects["StatefulSet"], machine.folder / "coordinator")
    serve = machine.start(*(re.sub("^--listen=.*", "--listen=127.0.0.1:0", each) for each in words))
    server = machine.await_listening(serve)
    for probe in ("startup", "readiness", "liveness"):
        path = container_of(objects["StatefulSet"])[f"{probe}Probe"]["httpGet"]["path"]
        assert server.call("GET", path, token=None)[0] == 200

    server.post("/v1/jobs", {"search": "mersenne", "exponents": ["67"], "bits": "1:30"})
    here = {"--server": f"--server={server.url}", "--device": f"--device={machine.device}"}
    words = arguments_of(objects["Deployment"], machine.folder / "worker")
    worker = machine.start(*(here.get(word.split("=")[0], word) for word in words))
    wait_for(lambda: server.get("/v1/jobs/1")["complete"])
    assert factors_of(server.get("/v1/jobs/1")) == [("M67", 193707721)]
    for process in (worker, serve):
        process.terminate()
        finish(process)
