"""Defines the tests' options and fixtures, and prints the count that ends a test run."""

import importlib.util
import os
import shutil
import signal
import sys

import pytest

from harness import ROOT, Machine, skip_for_lack_of

sys.path.append(str(ROOT / "bench"))  # pytest.ini can say this only from pytest 7 on.


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu:2", help="what to scan with: cpu:2, gpu or opencl:N")


def pytest_configure(config):
    if not config.getoption("device").startswith("opencl"):
        # Whatever OpenCL devices the machine has stay hidden, unless a test asks for one. Any
        # folder without .icd files does that.
        os.environ.update(OCL_ICD_VENDORS=str(ROOT / "tests/vectors"))
        os.environ.pop("OCL_ICD_FILENAMES", None)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, divvy would inherit "ignore"


def pytest_collection_modifyitems(items):
    """The longest tests are in C. Begun first, they leave no core idle at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/unit/"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not item.config.getoption("device").startswith("gpu"):
        pytest.skip("needs a GPU: run make test-gpu")


@pytest.fixture
def machine(tmp_path, pytestconfig):
    """An empty folder to run divvy in. Whatever is still running at the end is killed."""
    made = Machine(tmp_path, pytestconfig.getoption("device"))
    yield made
    made.kill_all()


@pytest.fixture
def server(machine):
    return machine.serve()


@pytest.fixture(scope="session")
def page():
    """One Chromium serves every test. Mark each with xdist_group("browser") to keep it so."""
    if not (shutil.which("chromedriver") and importlib.util.find_spec("selenium")):
        skip_for_lack_of("Chromium and Selenium", "browser")
    from browser import start_browser
    from page import Page

    with start_browser() as browser:
        yield Page(browser)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not config.option.collectonly and not hasattr(config, "workerinput"):
        counts = {kind: len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error")}
        print(f"{counts['passed']} passed, {counts['failed'] + counts['error']} failed")
