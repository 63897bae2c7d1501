"""Every relative link in the manual leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them: punctuation is dropped, and a repeated heading gets a number."""
    tokens, seen = tokens_of(page), Counter()
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(part.content for part in tokens[index + 1].children)
            anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def broken_links(page):
    for part in (part for token in tokens_of(page) for part in token.children or ()):
        link = part.attrGet("href") or part.attrGet("src")
        if not link or (url := urlsplit(link)).scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and url.fragment not in anchors_of(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert list(broken_links(page)) == []


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `tool`'s use\n\n"
        "[ok](#a-tools-use) [ok](page.md#a-tools-use) [ok](https://example.com/#x) `[no](link)`\n\n"
        "```sh\n# comment\n```\n\n"
        "| [file](gone.md) | [anchor](#comment) | ![image](gone.png) |\n| --- | --- | --- |\n"
    )
    assert list(broken_links(page)) == ["gone.md", "#comment", "gone.png"]


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []
