"""The Makefile, on toolkits as they are installed."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT


def test_cuda_is_linked_when_nvcc_is_a_wrapper_script(tmp_path):
    nvcc = shutil.which("nvcc", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
    if not nvcc:
        pytest.skip("needs nvcc")
    wrapper = tmp_path / "nvcc"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(nvcc)} "$@"\n')
    wrapper.chmod(0o755)
    plan = subprocess.check_output(
        ["make", "--dry-run", f"NVCC={wrapper}", f"BUILD={tmp_path}/build"],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"]},
        text=True,
    )
    (link,) = (line for line in plan.splitlines() if "-lcudart_static" in line)
    folders = [Path(word[2:]) for word in shlex.split(link) if word.startswith("-L")]
    assert any((folder / "libcudart_static.a").exists() for folder in folders), folders
