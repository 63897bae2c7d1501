"""What the tools give back."""

from __future__ import annotations

import html
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from anywarp.support.terminal import printable
from anywarp.tools.findings import Finding
from anywarp.tools.findings.text import render


class Findings(list[Finding]):
    """What `check`, `diff` or `sanitize` has found. It is empty, and so false, when all is well.

    It prints as the command does. `remarks` say how much was looked at, and what was not.
    """

    def __init__(self, findings: Iterable[Finding] = (), remarks: Iterable[str] = ()) -> None:
        super().__init__(findings)
        self.remarks = list(remarks)

    def __repr__(self) -> str:
        found = [render(finding) for finding in self] or ["no findings"]
        return printable("\n".join([*found, *self.remarks]).rstrip())


@dataclass(frozen=True, repr=False)
class Profile:
    """It prints as the command's table, and a notebook shows its report."""

    document: dict[str, Any]  # that of `anywarp profile --format json`
    text: str
    html: str  # that of `anywarp profile --html`: one page that needs nothing else

    @property
    def kernels(self) -> list[dict[str, Any]]:
        """The counters of each launch."""
        return list(self.document["kernels"])

    def __repr__(self) -> str:
        return printable(self.text)

    def _repr_html_(self) -> str:
        """A frame keeps the page's style and script apart from the notebook's."""
        # Without a base of its own, a link within the page would lead to the notebook.
        page = self.html.replace("<head>", '<head>\n<base href="about:srcdoc">', 1)
        return (
            f'<iframe title="anywarp profile" sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
            'style="width: 100%; height: 48rem; border: 0; resize: vertical"></iframe>'
        )
