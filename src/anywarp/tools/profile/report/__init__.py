"""A profile as one HTML file that needs nothing else."""

from anywarp.tools.profile.report.page import to_html

__all__ = ["to_html"]
