"""The passes, in their order. `--print-after=NAME` shows the IR after any of them.

clang's IR comes here before LLVM has optimised it, because the optimiser deletes the shifts and
casts that CUDA defines, and the accesses that the sanitizer must report.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import Final

from anywarp.compiler import lowering
from anywarp.compiler.cpu import steps as cpu
from anywarp.compiler.cpu.atomic_reads import load_if_unchanged
from anywarp.compiler.cpu.clean_up import clean_up
from anywarp.compiler.cpu.compilation import CpuCompilation
from anywarp.compiler.cpu.shared_memory import widen_fence
from anywarp.compiler.cpu.simd.matrices.calls import take_results_at_once
from anywarp.compiler.cpu.spaces import classify_pointers
from anywarp.compiler.cpu.yields import pause_in_recursion
from anywarp.compiler.instrument.profiler.costs import mark_cost
from anywarp.compiler.instrument.profiler.preparation import (
    finish_for_counting,
    prepare_for_counting,
)
from anywarp.compiler.instrument.sanitizer.cold_paths import weigh_branches
from anywarp.compiler.instrument.sanitizer.hooks import instrument
from anywarp.compiler.instrument.sanitizer.marks import mark
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.references import expose_globals
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.matrices.lanewise import expand_matrices, mentions_matrices
from anywarp.compiler.middle.arithmetic import define_arithmetic
from anywarp.compiler.middle.builtins import copy_builtins, read_builtin
from anywarp.compiler.middle.fma_fusion import forbid_fusion, fuse_multiply_add
from anywarp.compiler.middle.hints import drop_hint, drop_loop_hints
from anywarp.compiler.middle.inlining import mark_for_inlining
from anywarp.compiler.middle.internalize import internalize
from anywarp.compiler.middle.long_double import demote_long_double
from anywarp.compiler.middle.managed import redirect_managed
from anywarp.compiler.middle.scopes import narrow_scopes, reload_after_update
from anywarp.compiler.middle.subnormals import mark_flushes
from anywarp.compiler.middle.unsupported import require_one_width
from anywarp.compiler.options import PAST_CACHE, ImageOptions
from anywarp.compiler.passes import (
    Compilation,
    Pass,
    in_llvm,
    on_functions,
    on_instructions,
    on_interface,
    on_module,
    run_passes,
)
from anywarp.compiler.units import Unit


def _checked(state: Compilation) -> bool:
    return state.options.checks


def _profiled(state: Compilation) -> bool:
    return state.options.counters


def _plain(state: Compilation) -> bool:
    return not (state.options.checks or state.options.counters)


def _observes_matrices(state: Compilation) -> bool:
    """The tools follow the permutes and accesses that a matrix operation stands for."""
    return not _plain(state) and mentions_matrices(str(state.llvm))


def _obeys_hints(state: Compilation) -> bool:
    return state.options.obey_loop_hints and state.options.optimize


def _may_lose_exchanges(state: Compilation) -> bool:
    return state.has_shared_memory and state.options.optimize and _plain(state)


def _bypasses_cache(state: Compilation) -> bool:
    return state.options.ptxas.load_cache in PAST_CACHE


#: To the optimised code of one thread, with logical warp operations. No target shows in it.
OPTIMIZE: Final[list[Pass[Compilation]]] = [
    Pass("long-double", on_instructions(demote_long_double), lambda s: "x86_fp80" in str(s.ir)),
    Pass("scopes", on_interface(narrow_scopes)),
    Pass("internalize", on_interface(internalize)),
    Pass("flush-mode", lowering.choose_flush_mode, _plain),  # hooks would run in that mode too
    Pass("constants", lowering.define_constants),
    Pass("parameters", lowering.lower_parameters),
    Pass("pin-modes", lowering.pin_modes),
    Pass("sanitizer-marks", on_instructions(mark), _checked),
    Pass("profiler-marks", on_instructions(mark_cost), _profiled),
    Pass("mark-flushes", on_functions(mark_flushes)),
    Pass("arithmetic", on_instructions(read_builtin, define_arithmetic)),
    Pass("reload", on_instructions(reload_after_update), _bypasses_cache),
    Pass("drop-loop-hints", on_functions(drop_loop_hints), lambda s: not s.options.obey_loop_hints),
    Pass("mark-inlining", on_module(mark_for_inlining)),
    Pass("inline", lowering.inline),
    Pass("ptx", lowering.translate_inline_ptx, lambda s: s.has_ptx),
    Pass("matrices", on_module(expand_matrices), _observes_matrices),
    Pass("sanitizer-cfg", in_llvm("globaldce", "lower-switch"), _checked),
    Pass("sanitizer-widths", on_interface(require_one_width), _checked),
    Pass("sanitizer", on_module(instrument), _checked),
    Pass("profiler-dce", in_llvm("globaldce"), _profiled),
    Pass("profiler-prepare", on_interface(prepare_for_counting), _profiled),
    Pass("fence-exchanges", lowering.fence_exchanges, _may_lose_exchanges),
    Pass("unroll", lowering.obey_loop_hints, _obeys_hints),
    Pass("optimize", lowering.optimize, lambda s: s.options.optimize),
    Pass("lower-switch", in_llvm("lower-switch")),
]

#: To the form that the analyses and the back ends need.
NORMALIZE: Final[list[Pass[Compilation]]] = [
    Pass("normalize", on_functions(lambda _, function: normalize(function))),
    Pass("expose-globals", on_functions(expose_globals)),
    Pass("drop-hints", on_instructions(drop_hint, read_builtin)),
    Pass("fuse", on_instructions(fuse_multiply_add), lambda s: s.options.fuse_multiply_add),
    Pass("forbid-fusion", on_instructions(forbid_fusion)),
    Pass("dce", on_functions(lambda _, function: remove_dead_code(function))),
    Pass("copy-builtins", on_functions(copy_builtins)),
    Pass("cold-paths", on_functions(lambda _, function: weigh_branches(function)), _checked),
    Pass("profiler-finish", on_module(finish_for_counting), _profiled),
    Pass("refuse", lowering.refuse_unsupported),
]

#: To code for a CPU. `gpu/pipeline.py` has the list for a GPU.
CPU: Final[list[Pass[CpuCompilation]]] = [
    Pass("scalarize", cpu.split_vectors, _plain),
    Pass("profiler-sites", cpu.find_counted_sites, _profiled),
    Pass("place-shared", cpu.place_shared_variables),
    Pass("address-spaces", on_module(classify_pointers)),
    Pass("managed", on_interface(redirect_managed)),
    Pass("flush", cpu.expand_flushes),
    Pass("choose-float-instructions", cpu.choose_float_instructions),
    Pass("matrix-results", on_module(take_results_at_once)),
    Pass("implicit-barriers", cpu.add_implicit_barriers, lambda s: not _checked(s)),
    Pass("atomic-reads", on_instructions(load_if_unchanged), _plain),
    Pass("recursive-waits", on_module(pause_in_recursion)),
    Pass("branch-fusion", cpu.merge_collectives, _plain),
    Pass("choose-executor", cpu.choose_executors),
    Pass("guards", cpu.guard_lockstep),
    Pass("warp-modes", cpu.lower_warp_operations),
    Pass("primitives", on_instructions(widen_fence)),
    Pass("executors", cpu.lower_to_executors),  # `cpu/simd/pipeline.py` has the vectorizer's steps
    Pass("late-dce", on_functions(lambda _, function: remove_dead_code(function))),
    Pass("float-instructions", cpu.spell_float_instructions),
    Pass("narrow-arithmetic", cpu.spell_narrow_arithmetic),
    Pass("describe", cpu.describe),
    Pass("seal", cpu.seal),
    Pass("clean-up", lambda s: clean_up(s.llvm), lambda s: s.target.tuning.cleans_up),
    Pass("loop-masks", cpu.split_masks, cpu.has_masks_to_split),
]


def lower(unit: Unit, options: ImageOptions) -> Compilation:
    """Run the passes that all back ends share."""
    shared = replace(options, hardware_width=options.warp_size, executor="auto", processor=None)
    optimized = _optimize(unit, shared)
    state = replace(
        optimized, options=options, is_normalized=True, warnings=[], dumps=[*optimized.dumps]
    )
    run_passes(NORMALIZE, state)
    return state


@lru_cache(maxsize=4)  # for the next target, or the kernel's next shape of block
def _optimize(unit: Unit, options: ImageOptions) -> Compilation:
    state = Compilation(unit.text, unit.interface, options)
    run_passes(OPTIMIZE, state)
    return state
