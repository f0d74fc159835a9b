"""A stranger with an empty home folder and only a link ends with a factor credited on the page."""

import pytest

from deploying import make_from_tested, need
from harness import certify, finish

pytestmark = pytest.mark.xdist_group("browser")

NAME = "Zoë O'Neil $(date)"


def test_from_a_link_through_the_tarball_and_https_to_a_credited_factor(machine, page, tmp_path):
    need("patchelf"), need("curl")
    make_from_tested(tmp_path, "dist", "PORTABLE=")
    server = machine.serve(*certify(machine, "site"), "--private", "--downloads", "build/packages")
    issuer = str(tmp_path / "site.pem")
    machine.env.update(DIVVY_SERVER=f"https://127.0.0.1:{server.port}", DIVVY_CA_FILE=issuer)
    machine.add("67", "--bits", "1:32")
    link = machine.divvy("token", "invite", "--uses", "1").stdout.strip()

    # The certificate is the test's own, so the browser, curl and divvy are each told to take it.
    page.browser.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": True})
    page.open(link)
    assert "Your link can make 1 more account" in page.text(".invite")
    page.find("#joining input[required]").send_keys(NAME)
    commands = page.find("#joining pre").get_property("textContent")
    (home := tmp_path / "home").mkdir()
    stranger = ["env", "-i", "-C", home, f"HOME={home}", "PATH=/usr/bin:/bin"]
    stranger += [f"CURL_CA_BUNDLE={issuer}", f"DIVVY_CA_FILE={issuer}"]
    finish(pasted := machine.launch(*stranger, "sh", "-c", f"{commands} --exit-when-idle"))
    assert "found: M67 has the factor 193707721" in pasted.log.read_text()
    assert machine.launch(*stranger[:-1], "divvy/bin/divvy", "show", "M67").wait() == 0

    page.await_text(".invite", "This link is used up")
    assert page.texts("#joining pre") == []
    page.go("")
    account = (home / ".config/divvy/account.json").read_text()
    page.find("#sign-in input").send_keys(account.split('"token": "')[1][:32] + "\n")
    page.await_text("#findings", f"M67 193707721 {NAME} on ")
    page.click("#volunteers a", NAME)
    assert page.text("#heading h2") == NAME and "Finds 1 " in page.text("#summary")
    assert link[-32:] not in server.process.log.read_text()
