"""The manual of the rules: `python -m anywarp.tools.check.manual > docs/rules.md`."""

from __future__ import annotations

from anywarp.tools.check.rules import RULES

_HEAD = """\
# The rules of `anywarp check`

`anywarp check --explain RULE` prints a section of this page. [check.md](check.md) describes the
command. `python -m anywarp.tools.check.manual` generates the page from the rules' code.
"""


def page() -> str:
    return "\n".join([_HEAD, *(f"## {name}\n\n{rule.manual}\n" for name, rule in RULES.items())])


if __name__ == "__main__":
    print(page(), end="")
