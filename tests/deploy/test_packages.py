"""Each way of getting divvy, used outside the checkout. Nothing is installed on this machine."""

import os
import re
import shutil
from pathlib import Path

import pytest

from deploying import call, do_the_main_job, make, make_from_tested, need, need_root
from harness import DIVVY, ROOT, certify

DOCS = "share/doc/divvy"


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def test_a_clone_builds_without_cuda_and_installs_and_uninstalls(machine, tmp_path):
    # The working tree is committed to a scratch repository, so that edits are tested too.
    origin, clone, stage = tmp_path / "origin.git", tmp_path / "clone", tmp_path / "my stage"
    call(need("git"), "init", "--bare", origin)
    git = ("git", f"--git-dir={origin}", f"--work-tree={ROOT}", "-c", "user.name=test")
    call(*git, "add", "--all", cwd=ROOT)
    call(*git, "-c", "user.email=test@localhost", "commit", "--no-gpg-sign", "--message=test")
    call("git", "clone", origin.as_uri(), clone)

    where = (f"DESTDIR={stage}", "PREFIX=/opt/divvy")
    make("install", "NVCC=", "WERROR=1", *where, cwd=clone)
    assert call("git", "status", "--porcelain", cwd=clone) == ""
    shutil.rmtree(clone)
    machine.program = [stage / "opt/divvy/bin/divvy"]
    assert "CPU only" in machine.divvy("--version").stdout
    assert machine.divvy("selftest").returncode == 0
    machine.serve()
    do_the_main_job(machine)

    unit = (stage / "opt/divvy/lib/systemd/system/divvy.service").read_text()
    assert "\nExecStart=/opt/divvy/bin/divvy serve" in unit
    make("uninstall", *where)
    assert files_in(stage) == set()


def test_the_deb_installs_works_and_is_removed_without_a_trace(machine, tmp_path):
    need("dpkg-shlibdeps")
    package = make_from_tested(tmp_path, "deb").splitlines()[-1]
    assert "libmicrohttpd" in call("dpkg-deb", "--field", package, "Depends")

    # dpkg gets a root of its own, and a copy of the list of packages to check the needs against.
    root, records = tmp_path / "root", tmp_path / "dpkg"
    for folder in (root, records / "updates", records / "info"):
        folder.mkdir(parents=True)
    for name in ("status", "info/format"):
        shutil.copy(f"/var/lib/dpkg/{name}", records / name)
    dpkg = ["dpkg", f"--instdir={root}", f"--admindir={records}", f"--log={tmp_path}/dpkg.log"]
    dpkg += ["--force-script-chrootless,not-root,bad-path", "--no-triggers", "--path-include=*"]
    call(*dpkg, "--install", package)
    assert "Status: install ok installed" in call(*dpkg, "--status", "divvy")
    assert call(*dpkg, "--verify", "divvy") == ""
    assert files_in(root / "usr") >= {
        "share/man/man1/divvy.1.gz",
        "share/bash-completion/completions/divvy",
        "lib/systemd/system/divvy-backup.timer",
        f"{DOCS}/copyright",
    }
    machine.program = [root / "usr/bin/divvy"]
    machine.serve()
    do_the_main_job(machine)
    call(*dpkg, "--purge", "divvy")
    assert files_in(root) == set()


def test_the_tarball_needs_only_glibc_and_trusts_the_hosts_certificates(machine, tmp_path):
    need("patchelf")
    tarball = make_from_tested(tmp_path, "dist", "PORTABLE=").splitlines()[-1]
    host = tmp_path / "host"
    (home := host / "some where").mkdir(parents=True)
    call("tar", "-xzf", tarball, "-C", home, "--strip-components=1")
    (link := tmp_path / "divvy").symlink_to(home / "bin/divvy")

    licences = files_in(home / DOCS / "licences")
    assert licences >= files_in(home / "lib/divvy") | {"common-licenses/LGPL-2.1"}
    assert ("cuda-runtime" in licences) == ("CUDA" in call(link, "--version"))
    assert re.search(r"libgmp\.so\.\d+ +gmp \d", (home / "README").read_text())
    machine.program = [link]
    server = machine.serve(*certify(machine, "site"))
    machine.env["DIVVY_SERVER"] = f"https://127.0.0.1:{server.port}"

    # A host with glibc and nothing else, which keeps its certificates where Red Hat's do.
    need_root()
    for path in re.findall(r"/\S+/(?:ld-linux|lib(?:c|m|resolv)\.so)\S*", call("ldd", link)):
        (host / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, host / path[1:])
    machine.program = [need("chroot"), host, "/some where/bin/divvy"]
    machine.env.update(HOME="/", LD_ORIGIN_PATH="/some where/bin")  # it has no /proc to tell that
    certify(machine, "other")
    (bundle := host / "etc/pki/tls/certs/ca-bundle.crt").parent.mkdir(parents=True)
    shutil.copy(tmp_path / "other.pem", bundle)
    assert "cannot trust the certificate" in machine.divvy("status").stderr
    shutil.copy(tmp_path / "site.pem", bundle)
    do_the_main_job(machine)


def test_the_portable_build_asks_for_an_old_glibc_and_for_old_and_new_cards(tmp_path):
    """The real thing takes minutes, so micromamba and the inner make are stand-ins here."""
    (stand_in := tmp_path / "micromamba").write_text('#!/bin/sh\necho "$CONDA_OVERRIDE_GLIBC $*"\n')
    stand_in.chmod(0o755)
    words = ("make", "dist", f"BUILD={tmp_path}/build", "MAKE=echo")
    said = call(*words, cwd=ROOT, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    tools, libraries, inner = said.splitlines()[-3:]
    assert re.match(r"2\.28 create .* sysroot_linux-64=2\.28 cuda-nvcc-impl=12\.", tools)
    assert " CUDA_ARCH=60 70 75 80 86 90 100 120 " in inner

    linked = re.search(r"^LIBS := (.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    for name in set(re.findall(r"-l([a-z]+\d?[a-z]*)", linked)) - {"m", "dl"}:
        assert re.search(rf" (lib)?{name.rstrip('3')}(lib)?\b", libraries), name


def test_a_tarball_that_needs_too_new_a_glibc_is_not_made(tmp_path):
    need("patchelf")
    with pytest.raises(AssertionError, match=r"would need glibc 2\.\d+, but it must run on 2\.17"):
        make_from_tested(tmp_path, "dist", "PORTABLE=", "NEWEST_GLIBC=2.17")
    assert not list(tmp_path.rglob("*.tar.gz"))


def test_sudo_installs_the_program_that_was_built(tmp_path):
    make_from_tested(tmp_path, "help")
    make("install", f"BUILD={tmp_path}/build", f"PREFIX={tmp_path}", "SUDO_USER=ann", "CC=false")
    assert (tmp_path / "bin/divvy").read_bytes() == DIVVY.read_bytes()


def test_the_installed_manual_has_no_broken_link(tmp_path):
    make_from_tested(tmp_path, "install", f"PREFIX={tmp_path}/usr")
    links = [
        page.parent / target
        for page in (tmp_path / "usr" / DOCS).rglob("*.md")
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert len(links) > 20
    assert [link for link in links if not Path(os.path.normpath(link)).exists()] == []
