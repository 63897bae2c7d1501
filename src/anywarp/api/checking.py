"""`anywarp check` on one module's source. `tools` runs this apart."""

from __future__ import annotations

import os

from anywarp.api.results import Findings
from anywarp.frontend.options import CompileOptions, Source
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import find_toolchain
from anywarp.tools.check.config import load_config
from anywarp.tools.check.inputs import CheckInputs
from anywarp.tools.check.project import Policy, Project
from anywarp.tools.check.unit import CheckedUnit, Setting
from anywarp.tools.findings.text import render_gap


def check_source(source: Source, options: CompileOptions) -> Findings:
    setting = Setting(find_toolchain(), load_config(None).rules)
    project = Project(setting, Policy(list, may_edit=lambda _: False), jobs=1, tick=lambda: None)
    project.check(
        CheckInputs(sources=[CheckedUnit(os.path.realpath(source.name), options, source.language)])
    )
    remarks = [render_gap(gap).rstrip() for gap in project.gaps()]
    if any(gap.whole for gap in project.gaps()):
        raise AnywarpError("; ".join(remarks))
    return Findings(project.findings(), remarks)
