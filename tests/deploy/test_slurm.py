"""The job array, on a real Slurm of one node that lives in a scratch folder, on loopback."""

import os
import socket
import tempfile

import pytest

from deploying import call, free_ports, need, need_root
from harness import DIVVY, PATIENCE, ROOT, factors_of, k_range, open_candidates, wait_for

# The version 1 plugin for cgroups touches nothing unless it is used, and slurmd must load one.
CGROUP_CONF = "CgroupPlugin=cgroup/v1\n"
SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MessageTimeout=100
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


@pytest.fixture
def slurm(machine):
    """Yields a function that runs one of Slurm's commands."""
    daemons = {name: need(name) for name in ("munged", "slurmctld", "slurmd")}
    need_root()
    host = socket.gethostname().split(".")[0]
    if not socket.gethostbyname(host).startswith("127."):
        pytest.skip("Slurm would listen on this host's address, which is not a loopback one")

    # A socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder:
        for name, text in (
            ("slurm.conf", SLURM_CONF.format(host=host, folder=folder, ports=free_ports(2))),
            ("cgroup.conf", CGROUP_CONF),
            ("munge.key", os.urandom(32).hex()),
        ):
            with open(os.open(f"{folder}/{name}", os.O_CREAT | os.O_WRONLY, 0o600), "w") as file:
                file.write(text)
        machine.env.update(SLURM_CONF=f"{folder}/slurm.conf", DIVVY=str(DIVVY))

        def command(*words):
            return call(*words, env=machine.env, cwd=machine.folder).strip()

        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        socket_path = f"{folder}/munge.socket"
        started = [machine.launch(daemons["munged"], "-Ff", f"--socket={socket_path}", *files)]
        try:
            wait_for(lambda: os.path.exists(socket_path))
            started += [machine.launch(daemons[name], "-D") for name in ("slurmctld", "slurmd")]
            wait_for(lambda: command("sinfo", "-h", "-o%T") == "idle")
            try:
                yield command
            finally:
                command("scancel", "--partition=test")
                wait_for(lambda: not command("squeue", "-h"))
        finally:
            for daemon in reversed(started):
                daemon.terminate()
                daemon.wait(PATIENCE)


def test_tasks_that_are_cancelled_or_run_out_of_time_lose_nothing(machine, slurm):
    # Leases outlast the test, so the job can end only if each task gives its own back. A task's
    # second unit is all that is left of the job.
    server = machine.serve("--unit-seconds", "1e5", "--lease-seconds", "1e6")
    machine.add("66362159", "--bits", "1:57")
    (machine.folder / "cluster.token").write_text(machine.volunteer("cluster"))
    array = slurm(
        *("sbatch", "--parsable", "--array=1-3%1", "--gres=none", "--cpus-per-task=1"),
        *(ROOT / "deploy/slurm/workers.sbatch", "--token-file", "cluster.token"),
    )

    def leases(task, condition):
        name = f"slurm-{array}_{task}"
        return machine.count(
            f"leases JOIN workers ON workers.id = worker WHERE name = '{name}' AND {condition}"
        )

    # The second is the warning that Slurm sends near the time limit.
    for task, how in ((1, ()), (2, ("--batch", "--signal=USR1"))):
        wait_for(lambda: leases(task, "held AND stop = (SELECT max(stop) FROM units)"))
        slurm("scancel", *how, f"{array}_{task}")
        wait_for(lambda: not leases(task, "held"))
        assert leases(task, "reached < stop") >= 1

    def state(task):
        return slurm("squeue", "-h", "--states=all", f"--jobs={array}_{task}", "-o%T")

    wait_for(lambda: [state(task) for task in (1, 2, 3)] == ["CANCELLED", "PENDING", "COMPLETED"])
    status = server.get("/v1/jobs/1")
    assert [factor for _, factor in factors_of(status)] == [
        6901664537,
        9157977943,
        124246422648815633,
    ]
    assert status["canary"] == str(open_candidates(66362159, *k_range(66362159, 1, 57)))
    assert status["complete"] and not status["units_rejected"]
    machine.check_ledger()
