"""Which units a device link takes, and which of them must share an image."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from anywarp.compiler.ir.outline import closure
from anywarp.compiler.middle.unsupported import is_provided
from anywarp.driver.link.mismatches import check_agreement, check_duplicates
from anywarp.objects.contents import Object, RelocatableUnit
from anywarp.objects.names import SUFFIX
from anywarp.support.diagnostics import AnywarpError


def with_members(
    units: Iterable[RelocatableUnit], members: Sequence[RelocatableUnit]
) -> list[RelocatableUnit]:
    """`units`, and for each symbol that they lack the first member of an archive that has it."""
    providers: dict[str, RelocatableUnit] = {}
    for member in reversed(members):
        providers.update((symbol.name, member) for symbol in member.symbols if symbol.is_visible)
    taken = list(units)
    defined = _defined(taken)
    for unit in taken:  # which grows
        for symbol in unit.symbols:
            provider = providers.get(symbol.name) if symbol.binding == "undefined" else None
            if provider and symbol.name not in defined:
                taken.append(provider)
                defined |= _defined([provider])
    return taken


def with_possible_members(
    units: Sequence[RelocatableUnit],
    possible: Sequence[RelocatableUnit],
    members: Sequence[RelocatableUnit],
) -> list[RelocatableUnit]:
    """Add the members that host code unknown to us may ask for, as far as they can be linked."""
    added = [member for member in possible if member.manifest.registers and member not in units]
    trial = with_members([*units, *added], members)
    if not added or _is_sound(trial, added, trial[len(units) + len(added) :]):
        return trial
    if len(added) == 1:
        return list(units)
    half = len(added) // 2
    return with_possible_members(
        with_possible_members(units, added[:half], members), added[half:], members
    )


def groups(units: Sequence[RelocatableUnit]) -> list[list[RelocatableUnit]]:
    """Units are together if they share a symbol, or might call one another through pointers."""
    shared = {s.name for unit in units for s in unit.symbols if s.binding in ("strong", "weak")}
    copied = _defined(units) - shared
    wanted = {s.name for unit in units for s in unit.symbols if s.binding == "undefined"}
    shared |= copied & wanted
    edges = defaultdict(list)
    for number, unit in enumerate(units):
        ties = [s.name for s in unit.symbols if s.binding != "local" and s.name in shared]
        ties += ["(pointers)"] * any(code.has_pointers for code in unit.targets.values())
        for tie in ties:
            edges[f"({number})"].append(tie)
            edges[tie].append(f"({number})")
    result: list[list[RelocatableUnit]] = []
    placed: set[str] = set()
    for number in range(len(units)):
        if f"({number})" not in placed:
            placed |= (joined := closure([f"({number})"], edges))
            result.append([unit for other, unit in enumerate(units) if f"({other})" in joined])
    return result


def unfinished(
    units: Sequence[RelocatableUnit],
    everything: Sequence[RelocatableUnit],
    earlier: Sequence[Object],
) -> tuple[list[list[RelocatableUnit]], list[Object]]:
    """The groups that need linking, and the `earlier` device links that they take the place of."""
    taken = _distinct(units)
    replaced: list[Object] = []
    while True:
        kept = [link for link in earlier if link not in replaced]
        pending = [group for group in groups(taken) if not _is_finished(group, kept)]
        identities = {unit.manifest.identity for group in pending for unit in group}
        if not (overlapping := [link for link in kept if link.linked_units & identities]):
            return pending, replaced
        replaced += overlapping
        orphans = set().union(*(link.linked_units for link in overlapping))
        orphans -= {unit.manifest.identity for unit in taken}
        taken += _distinct(unit for unit in everything if unit.manifest.identity in orphans)


def new_names(units: Sequence[RelocatableUnit]) -> list[dict[str, str]]:
    """For each unit, the symbols that must not meet their namesakes in another."""
    mentions = Counter(name for unit in units for name in {s.name for s in unit.symbols})
    single = {s.name for unit in units for s in unit.symbols if s.binding in ("strong", "weak")}
    modes: dict[str, list[int]] = defaultdict(list)
    for unit in units:
        for symbol in unit.symbols:
            if symbol.binding == "copy" and symbol.name not in single:
                modes[symbol.name].append(unit.manifest.mode)
    result = []
    for number, unit in enumerate(units):
        names, own = {}, unit.manifest.mode
        for symbol in unit.symbols:
            name, made_for = symbol.name, modes.get(symbol.name, [])
            if symbol.binding == "local":
                if mentions[name] > 1:
                    names[name] = f"{name}{SUFFIX}unit{number}"
            elif len(set(made_for)) > 1:
                names[name] = f"{name}{SUFFIX}warp{own if own in made_for else made_for[0]}"
        result.append(names)
    return result


def common_targets(group: Sequence[RelocatableUnit]) -> list[str]:
    """In the order of the first unit with kernels, since a program runs on its first image."""
    first = next((unit for unit in group if unit.manifest.registers), group[0])
    targets = list(first.targets)
    for unit in group:
        if not (left := [target for target in targets if target in unit.targets]):
            raise AnywarpError(
                f"{unit.label} has device code for {', '.join(unit.targets)}, but is linked with "
                f"{first.label}, which needs it for {' or '.join(targets)}",
                help="compile both with the same --offload-arch",
            )
        targets = left
    return targets


def _distinct(units: Iterable[RelocatableUnit]) -> list[RelocatableUnit]:
    """The same object may come twice, as a file and in an archive."""
    first: dict[str, RelocatableUnit] = {}
    for unit in units:
        first.setdefault(unit.manifest.identity, unit)
    return list(first.values())


def _is_finished(group: Sequence[RelocatableUnit], links: Iterable[Object]) -> bool:
    if len(group) == 1 and group[0].manifest.has_images:
        return True
    identities = {unit.manifest.identity for unit in group}
    return any(identities <= link.linked_units for link in links)


def _defined(units: Iterable[RelocatableUnit]) -> set[str]:
    return {symbol.name for unit in units for symbol in unit.symbols if symbol.is_visible}


def _is_sound(
    units: Sequence[RelocatableUnit],
    added: Sequence[RelocatableUnit],
    helpers: Sequence[RelocatableUnit],
) -> bool:
    wanted = [symbol for member in added for symbol in member.symbols if symbol.needed]
    wanted += (s for helper in helpers for s in helper.symbols if s.binding == "undefined")
    defined = _defined(units)
    if any(s.name not in defined and not is_provided(s.name, s.space) for s in wanted):
        return False
    try:
        for group in filter(set(added).intersection, groups(units)):
            for target in common_targets(group):
                tables = [unit.table(target) for unit in group]
                check_duplicates(tables)
                check_agreement(tables, "device")
    except AnywarpError:
        return False
    return True
