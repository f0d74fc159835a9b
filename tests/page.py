"""Drives the dashboard in Chromium."""

import time

from browser import emulate
from harness import PATIENCE, wait_for

# The page is told to refresh as if it had just come into view, so that no test waits for its timer.
REFRESH = "document.dispatchEvent(new Event('visibilitychange'));"
SHOWN = """return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())
    .map(e => (e.innerText ?? e.textContent).replace(/\\s+/g, " ").trim())"""


class Page:
    def __init__(self, browser):
        self.browser = browser
        browser.set_script_timeout(PATIENCE)

    def open(self, url, width=1280, dark=False):
        self.browser.get("about:blank")
        self.complaints()
        emulate(self.browser, width, 900, dark)
        self.browser.get(url)
        self.settle()

    def settle(self):
        self.browser.execute_async_script(
            """const [done] = arguments, main = document.querySelector('main');
            const look = () => setTimeout(() => main.ariaBusy == 'false' ? done() : look(), 20);
            look()"""
        )

    def go(self, address):
        self.browser.execute_async_script(
            "addEventListener('hashchange', () => arguments[1]()); location.hash = arguments[0]",
            address,
        )
        self.settle()

    def click(self, selector, label=""):
        self.script(
            "[...document.querySelectorAll(arguments[0])]"
            ".find(e => e.checkVisibility() && e.textContent.includes(arguments[1])).click()",
            selector,
            label,
        )
        self.settle()

    def search(self, text):
        self.script(
            "document.querySelector('#search input').value = arguments[0];"
            "document.querySelector('#search').requestSubmit()",
            text,
        )
        self.await_text("#heading", f"“{text}”")

    def script(self, code, *values):
        return self.browser.execute_script(code, *values)

    def address(self):
        return self.script("return location.hash")

    def texts(self, selector):
        """Of the elements that are shown."""
        return self.script(SHOWN, selector)

    def text(self, selector):
        return " | ".join(self.texts(selector))

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def refresh(self):
        self.script(REFRESH)
        self.settle()

    def await_text(self, selector, part):
        deadline = time.monotonic() + PATIENCE
        while part not in (text := self.text(selector)):
            assert time.monotonic() < deadline, text
            time.sleep(0.2)
            self.refresh()

    def await_text_unprompted(self, selector, part):
        wait_for(lambda: time.sleep(0.2) or part in self.text(selector))

    def cut_off(self):
        """Lists the texts that do not fit their place or the screen, and labels that overlap."""
        return self.script(
            """const boxes = [...document.querySelectorAll('html, .card, td, h1, h2, .tag, text')]
                .filter(e => e.checkVisibility()).map(e => [e, e.getBoundingClientRect()]);
            const labels = boxes.filter(([e]) => e.tagName == 'text');
            const touch = (a, b) => a != b && a.left < b.right && b.left < a.right
                && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
            return [...boxes.filter(([e, box]) => box.right > screen.width
                    || (e.tagName != 'text' && e.scrollWidth > e.clientWidth + 1)),
                ...labels.filter(([, a]) => labels.some(([, b]) => touch(a, b)))
            ].map(([e]) => e.textContent.slice(0, 60))"""
        )

    def complaints(self):
        """Errors in the console, such as a breach of the Content-Security-Policy."""
        return [entry["message"] for entry in self.browser.get_log("browser")]
