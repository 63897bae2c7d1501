"""The manual of the rules: `python -m anywarp.tools.check.manual > docs/rules.md`."""

from __future__ import annotations

from anywarp.tools.check.rules import RULES

_HEAD = """\
# The rules of `anywarp check`

`anywarp check --explain RULE` prints a section of this page, which `python -m anywarp.check.manual`
generates from the rules' code. [check.md](check.md) describes the command.
"""


def page() -> str:
    return "\n".join([_HEAD, *(f"## {name}\n\n{rule.manual}\n" for name, rule in RULES.items())])


if __name__ == "__main__":
    print(page(), end="")
