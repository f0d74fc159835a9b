"""The command lines of the HTCondor and BOINC examples, in a folder such as those engines give."""

import json
import re
import shutil
import tarfile
from xml.etree import ElementTree

import pytest

from deploying import call
from harness import DIVVY, ROOT

FOLDER = ROOT / "deploy/offline"


def htcondor(device):
    settings = dict(re.findall(r"(?m)^(\w+) += (.*)", (FOLDER / "htcondor.sub").read_text()))
    assert settings["transfer_input_files"] == "divvy.tar.gz, $(unit)"
    words = settings["arguments"].replace("$(unit)", "task.unit")
    return settings["executable"], words.replace("$(device:gpu)", device)


def boinc(device):
    task = ElementTree.parse(FOLDER / "boinc-job.xml").find("task")
    assert task.findtext("checkpoint_filename") == "task.result"
    words = task.findtext("command_line").replace("gpu:$GPU_DEVICE_NUM", device)
    return task.findtext("application"), words


@pytest.mark.parametrize("engine", [htcondor, boinc])
def test_an_engines_command_computes_a_unit(machine, tmp_path, engine):
    with tarfile.open(tmp_path / "divvy.tar.gz", "w:gz", compresslevel=1) as tarball:
        tarball.add(DIVVY, "divvy-1.2.3/bin/divvy")
    shutil.copy(ROOT / "tests/batches/1/whole.unit", tmp_path / "task.unit")
    program, words = engine(machine.device)
    call(FOLDER / program, *words.split(), cwd=tmp_path, env=machine.env)
    found, expected = (
        json.loads(path.read_text())["result"]["hits"]
        for path in (tmp_path / "task.result", ROOT / "tests/batches/1/whole.result")
    )
    assert found == expected and "66362159:52:0" in found
