"""The argument parser that the commands share."""

from __future__ import annotations

import argparse
from functools import partial
from typing import Any, NoReturn

from anywarp.support.diagnostics import AnywarpError


class Parser(argparse.ArgumentParser):
    """Fails in the form of our other errors, and takes no abbreviations: they would be promises."""

    def __init__(self, prog: str, description: str, **settings: Any) -> None:
        super().__init__(
            prog,
            description=description,
            allow_abbrev=False,
            # Each argument makes a formatter, which without a width would import `shutil`.
            formatter_class=partial(argparse.HelpFormatter, width=80),
            **settings,
        )

    def format_help(self) -> str:
        self.formatter_class = argparse.RawDescriptionHelpFormatter
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        raise AnywarpError(message, help=f"see `{self.prog} --help`")


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of zero or more")
    return int(text)


def positive_number(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above zero")
    return int(text)
