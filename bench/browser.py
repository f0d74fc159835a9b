"""Starts headless Chromium, for the dashboard's benchmark and its tests."""

import os
import shutil

from selenium.webdriver import Chrome
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service

# Without these flags, Chromium contacts Google's servers at every start.
QUIET = "no-first-run disable-background-networking disable-component-update disable-sync"
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def start_browser() -> Chrome:
    options = Options()
    options.binary_location = shutil.which("chromium") or "chromium"
    flags = f"headless=new disable-gpu disable-quic hide-scrollbars no-proxy-server {QUIET}".split()
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):  # its sandbox refuses root
        options.add_argument(f"--{flag}")  # type: ignore[no-untyped-call]
    options.add_argument(LOOPBACK_ONLY)  # type: ignore[no-untyped-call]
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)


def emulate(browser: Chrome, width: int, height: int, dark: bool = False) -> None:
    screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 700}
    scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
