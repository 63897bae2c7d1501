"""Findings, and the forms in which `check`, `diff` and `sanitize` report them."""

from anywarp.tools.findings.model import Finding, Gap, Note, Place, Report

__all__ = ["Finding", "Gap", "Note", "Place", "Report"]
