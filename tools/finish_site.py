"""Mend what Quarto leaves in the rendered site: remote scripts, cell magics, tables that wrap, and the search."""

import html
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Any page with a table gets these, though only widgets use them.
WIDGET_SCRIPTS = re.compile(
    r"""<script src="https://[^"]*/(jquery|require)\.min\.js".*?</script>|<script[^>]*>define\(.jquery.*?</script>"""
)
BASH_MAGIC = re.compile(r'<span id="cb\d+-1">.*?%%bash</span></span>\n')  # a shell would refuse it, if it were copied
FLAG = re.compile(r"(?<=<code>)--[a-z-]+")  # a line would break after its dashes
OUTPUT = re.compile(r"(?<=<pre><code>).*?(?=</code></pre>)", re.DOTALL)
TABLE_ROW = re.compile(r"^.*\S  +\S.*$", re.MULTILINE)
REFERENCE = "reference/python.html"
ENTRY = re.compile(r'<section id="([^"]+)" class="level[34]">\s*<h[34][^>]*>(.*?)</h[34]>.*?<p>(.*?)</p>', re.DOTALL)


def plain(markup: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", markup))


def with_rows_marked(markup: str) -> str:
    """Mark the printed lines that have columns, so that the stylesheet wraps only the sentences among them."""
    return OUTPUT.sub(lambda output: TABLE_ROW.sub(r'<span class="printed-row">\g<0></span>', output[0]), markup)


def entries(site: Path) -> Iterator[dict[str, str]]:
    """A search entry for each name in the Python reference. Quarto indexes only the headings above them."""
    for anchor, heading, summary in ENTRY.findall((site / REFERENCE).read_text(encoding="utf-8")):
        href, name = f"{REFERENCE}#{anchor}", plain(heading)
        yield {"objectID": href, "href": href, "title": "Python reference", "section": name, "text": plain(summary)}


def finish(site: Path) -> None:
    for page in site.rglob("*.html"):
        markup = BASH_MAGIC.sub("", WIDGET_SCRIPTS.sub("", page.read_text(encoding="utf-8")))
        markup = FLAG.sub(r'<span class="text-nowrap">\g<0></span>', markup)
        page.write_text(with_rows_marked(markup), encoding="utf-8")
    index = site / "search.json"
    found = json.loads(index.read_text(encoding="utf-8"))
    for each in found:
        if each["href"] == REFERENCE:  # a match without an anchor is put before better ones on its page
            each["href"] += "#title-block-header"
        if each["href"].startswith("api/"):  # headings weigh most, and those of the source would bury the manual
            text = " ".join([each["title"], each["section"], each["text"]])
            each.update(title="How it works", section="", text=text)
    index.write_text(json.dumps([*entries(site), *found]), encoding="utf-8")


if __name__ == "__main__":
    finish(Path(sys.argv[1]))
