"""Chromium, which can reach only loopback, and axe-core."""

from contextlib import contextmanager

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import sync_playwright

from tests.support.outside import program

_QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    # The identity provider's form asks another site for its style.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
_VIOLATIONS = """async () => {
  const { violations } = await axe.run({ iframes: false, resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`));
}"""


@contextmanager
def running_chromium():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield browser
        browser.close()


def violations(page):
    """Of all the rules that axe-core has on by default. A frame has to be asked itself."""
    page.evaluate(AXE_SCRIPT)
    return page.evaluate(_VIOLATIONS)
