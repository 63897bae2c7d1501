"""The commands' tools, turned on a launch or on a source's own `main`."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from anywarp.api.building import Recipe, cpu_device
from anywarp.api.errors import ArgumentError, CompileError, KernelError, checking_options
from anywarp.api.isolation import call_apart
from anywarp.api.program import Call, Main
from anywarp.api.replay import as_command
from anywarp.api.results import Findings, Profile
from anywarp.driver.options import BuildOptions
from anywarp.tools.profile import runs as profiling
from anywarp.tools.profile.model import ProfileRequest, architecture_for
from anywarp.tools.sanitize import verdict as sanitizing
from anywarp.tools.sanitize.diff import verdict as diffing
from anywarp.tools.sanitize.diff.elements import Tolerance
from anywarp.tools.sanitize.runs import Job

_T = TypeVar("_T")


def check(recipe: Recipe) -> Findings:
    arguments = recipe.source, recipe.options
    found: Findings = call_apart("anywarp.api.checking", "check_source", *arguments)
    return found


def sanitize(subject: Call | Main) -> Findings:
    recipe = subject.recipe
    recipes, finds_leaks = [recipe.changed(checks=True)], False
    verdict = _watch(subject, recipes, sanitizing.sanitize, recipe.device, finds_leaks)
    return Findings(verdict.findings, verdict.remarks)


def diff(
    subject: Call | Main,
    names: Sequence[str],
    rtol: float | None,
    atol: float | None,
    timeout: float,
) -> Findings:
    with checking_options():
        devices = list(map(cpu_device, names.split(",") if isinstance(names, str) else names))
    if not 2 <= len(devices) == len({device.width for device in devices}):
        raise ArgumentError("diff needs two or more devices of different widths")
    recipes = [subject.recipe.changed(checks=True, mode="native", targets=(d,)) for d in devices]
    tolerance, is_strict = Tolerance(rtol, atol), False
    verdict = _watch(subject, recipes, diffing.diff, devices, tolerance, is_strict, timeout=timeout)
    return Findings(verdict.findings, verdict.remarks)


def profile(subject: Call | Main, arch: str | None, sweep: bool) -> Profile:
    recipe = subject.recipe
    with checking_options():
        request = ProfileRequest(recipe.device, architecture_for(recipe.device, arch), sweeps=sweep)
    devices = profiling.devices_for(request, recipe.options.mode)
    recipes = [recipe.changed(counters=True, targets=(device,)) for device in devices]
    title = recipe.source.name if isinstance(subject, Main) else subject.function.signature.name
    found = _watch(subject, recipes, draw_profile, replace(request, wants_detail=True), title)
    if not found.kernels:
        raise KernelError(f"nothing was counted: {'; '.join(found.document['remarks'])}")
    return found


def draw_profile(job: Job, request: ProfileRequest, title: str) -> Profile:
    """At once, since the source may be edited before the profile is looked at."""
    from anywarp.tools.profile.document import to_document
    from anywarp.tools.profile.report import to_html
    from anywarp.tools.profile.sources import source_lines
    from anywarp.tools.profile.terminal import to_text

    source_lines.cache_clear()
    found = profiling.profile(job, request)
    text = "\n".join([to_text(found).rstrip(), *found.remarks])
    return Profile(json.loads(json.dumps(to_document(found))), text, to_html(found, title))


def _watch(
    subject: Call | Main,
    recipes: Sequence[Recipe],
    tool: Callable[..., _T],
    *settings: object,
    timeout: float = math.inf,
) -> _T:
    """`tool` takes a job and then `settings`. There is a recipe for each device that it uses."""
    source, options = recipes[0].source, recipes[0].options
    build = BuildOptions(options, language=source.language)
    if isinstance(subject, Main):
        advice = 'to watch one kernel, call the tool on module["name"][grid, block]'
        if source.language == "opencl":
            raise CompileError(f"OpenCL C has no `main` to run\nhelp: {advice}")
        arguments = [str(argument) for argument in subject.arguments]
        job = Job([source.name], build, arguments, timeout, is_unattended=True)
        try:
            result: _T = call_apart(tool.__module__, tool.__name__, job, *settings)
        except CompileError as error:
            if "no `main`" not in str(error):
                raise
            raise CompileError(f"{error}\nhelp: {advice}") from None
        return result
    with as_command(subject, recipes) as command:
        return tool(Job([], build, command, timeout, is_unattended=True), *settings)
