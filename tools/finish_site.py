"""Mend what Quarto leaves in the rendered site: remote scripts, tables that wrap, and a search without functions."""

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
OUTPUT = re.compile(r"(?<=<pre><code>).*?(?=</code></pre>)", re.DOTALL)
TABLE_ROW = re.compile(r"^.*\S  +\S.*$", re.MULTILINE)
REFERENCES = {"reference/python.html": "Python reference", "reference/results.html": "Results and JSON"}
ENTRY = re.compile(
    r'<section id="([^"]+)" class="level[34]">\s*<h[34][^>]*>(.*?)</h[34]>(?=.*?<p>(.*?)</p>)', re.DOTALL
)


def plain(markup: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", markup))


def with_rows_marked(markup: str) -> str:
    """Mark the printed lines that have columns, so that the stylesheet wraps only the sentences among them."""
    return OUTPUT.sub(lambda output: TABLE_ROW.sub(r'<span class="printed-row">\g<0></span>', output[0]), markup)


def entries(site: Path) -> Iterator[dict[str, str]]:
    """A search entry for each function and class in the reference. Quarto indexes only the headings above them."""
    for page, title in REFERENCES.items():
        for anchor, heading, summary in ENTRY.findall((site / page).read_text(encoding="utf-8")):
            href = f"{page}#{anchor}"
            yield {"objectID": href, "href": href, "title": title, "section": plain(heading), "text": plain(summary)}


def finish(site: Path) -> None:
    for page in site.rglob("*.html"):
        markup = WIDGET_SCRIPTS.sub("", page.read_text(encoding="utf-8"))
        page.write_text(with_rows_marked(markup), encoding="utf-8")
    index = site / "search.json"
    found = json.loads(index.read_text(encoding="utf-8"))
    for each in found:
        if each["href"] in REFERENCES:  # a match without an anchor is put before better ones on its page
            each["href"] += "#title-block-header"
    index.write_text(json.dumps([*entries(site), *found]), encoding="utf-8")


if __name__ == "__main__":
    finish(Path(sys.argv[1]))
