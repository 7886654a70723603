"""Fail if a browser finds content out of sight, lesson code that wraps, or a search that buries the reference."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from playwright.sync_api import Page, sync_playwright

PHONE, DESKTOP = 390, 1185  # the desktop is 1,200 pixels, less a scrollbar
SEARCHES = ("run_audit", "compute_equal_opportunity", "assert_passed")
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"
# A box may hold more than it shows only if it scrolls and has the stylesheet's shadows, which scroll with it.
OUT_OF_SIGHT = """() => {
    const page = document.documentElement, wider = box => box.scrollWidth > box.clientWidth + 1;
    const hides = box => {
        const style = getComputedStyle(box);
        const signed = style.overflowX == 'auto' && style.backgroundAttachment.includes('local');
        return style.overflowX != 'visible' && !signed && box.clientWidth > 1;
    };
    const boxes = [...document.querySelectorAll('main, main *')].filter(box => wider(box) && hides(box));
    return [...(wider(page) ? ['the edge of the page'] : []), ...boxes.map(box => box.textContent)];
}"""
WRAPPED = """() => [...document.querySelectorAll('pre.sourceCode > code > span')]
    .filter(line => line.offsetHeight > 1.5 * parseFloat(getComputedStyle(line).lineHeight))
    .map(line => line.textContent)"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def served(site: Path) -> Iterator[str]:
    """The address of `site` on this machine. The search does not work on a page that was opened as a file."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def start_of(text: str) -> str:
    return repr(" ".join(text.split())[:60])


def layout_problems(page: Page, name: str) -> Iterator[str]:
    page.goto(name)
    page.evaluate(UNFOLD)
    for width in (PHONE, DESKTOP):
        page.set_viewport_size({"width": width, "height": 800})
        yield from (f"{name} hides part of {start_of(text)} at {width} pixels" for text in page.evaluate(OUT_OF_SIGHT))
    if name.startswith("learn/"):
        yield from (f"{name} wraps {start_of(line)} at {DESKTOP} pixels" for line in page.evaluate(WRAPPED))


def search_problems(page: Page, name: str) -> Iterator[str]:
    page.goto("index.html")
    page.locator("#quarto-search input").fill(name)
    first = page.locator(".aa-Item a").first.get_attribute("href") or ""
    if not ("reference/python.html" in first and first.partition("#")[2].rpartition(".")[2] == name.lower()):
        yield f"a search for {name} leads first to {first}"


def problems(site: Path, browser: str) -> Iterator[str]:
    with served(site) as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser, args=FLAGS).new_page(base_url=address)
        for name in SEARCHES:
            yield from search_problems(page, name)
        for path in sorted(site.rglob("*.html")):
            yield from layout_problems(page, path.relative_to(site).as_posix())


if __name__ == "__main__":
    if not (found := os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)):
        sys.exit("Chromium or Chrome is needed: put it on PATH, or set CHROMIUM to its path.")
    sys.exit("\n".join(problems(Path(sys.argv[1]).resolve(), found)) or 0)
