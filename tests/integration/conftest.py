"""A phone's browser, and a server for it."""

import shutil
import threading

import pytest

from ironylab.survey.server import Collector
from ironylab.survey.store import Store

# Without these, Chromium spends more on its own windows and spare processes than on the page.
UNUSED = """RenderDocument BackForwardCache SpareRendererForSitePerProcess WebUIOmniboxPopup
    WebUIOmniboxAimPopup InitialWebUI PreloadTopChromeWebUI PaintHolding Translate MediaRouter
    OptimizationHints HttpsUpgrades AutofillServerCommunication"""
FRUGAL = ["--disable-gpu", "--disable-software-rasterizer", "--process-per-site"]
FRUGAL += ["--disable-quic", "--no-first-run", "--disable-background-networking"]
FRUGAL += ["--disable-component-update", "--disable-sync"]
FRUGAL += ["--disable-features=" + ",".join(UNUSED.split())]
# No test waits for the page's timers: the short ones run at once, and held ones when told to.
TIMERS = """{
  const later = setTimeout;
  window.held = [];
  window.setTimeout = (run, ms) => (window.hold || ms > 1000 ? void held.push(run) : later(run));
}"""


@pytest.fixture(scope="module")
def device():
    """One phone for all tests, since a new one takes longer than most of them."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (path := path or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FRUGAL)
        size = {"width": 320, "height": 640}
        context = browser.new_context(viewport=size, is_mobile=True, has_touch=True)
        context.add_init_script(TIMERS)
        context.new_page()
        yield context
        browser.close()


@pytest.fixture
def phone(device):
    page, errors = device.pages[0], []

    def note(error):
        errors.append(error.error)

    def reply(dialog):
        page.asked.append(dialog.message)
        dialog.accept() if page.confirms else dialog.dismiss()

    page.asked, page.confirms = [], True
    device.on("weberror", note)
    device.on("dialog", reply)
    yield page
    device.remove_listener("dialog", reply)
    device.remove_listener("weberror", note)
    for tab in device.pages[1:]:
        tab.close()
    page.evaluate("localStorage.clear(); history.replaceState(null, '')")
    assert not errors


class Site:
    def __init__(self, folder):
        self.log, self.server, self.port = folder / "answers.jsonl", None, 0

    def start(self, survey, log=None):
        self.server = Collector(("127.0.0.1", self.port), Store(log or self.log, survey))
        self.port = self.server.server_port
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{self.port}/"

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def site(tmp_path):
    yield (site := Site(tmp_path))
    site.stop()
