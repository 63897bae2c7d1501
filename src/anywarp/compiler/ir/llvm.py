"""LLVM's optimiser and code generator, through llvmlite."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from llvmlite import binding

_OPTIONS = (
    "-unroll-threshold=400",
    "-unroll-partial-threshold=200",
    "-nvvm-reflect-add=__CUDA_PREC_SQRT=1",
)
_PARTIAL_UNROLLING = ("-unroll-runtime", "-unroll-allow-partial")


@dataclass(frozen=True, slots=True)
class Machine:
    triple: str
    processor: str
    features: str = ""


class LlvmModule:
    """A module while LLVM holds it."""

    def __init__(self, text: str, machine: Machine) -> None:
        self._machine = _target_machine(machine)
        self._context = binding.create_context()
        self._module = binding.parse_assembly(text, self._context)
        self._module.verify()

    def __str__(self) -> str:
        return str(self._module)

    def run(self, passes: Sequence[str]) -> LlvmModule:
        """Run passes by llvmlite's names for them."""
        manager = binding.create_new_module_pass_manager()
        for name in passes:
            getattr(manager, f"add_{name}_pass")()
        manager.run(self._module, self._pass_builder(unroll=False))
        return self

    def optimize(self, *, unroll: bool, partly: bool = False, most_copies: int = 0) -> LlvmModule:
        """Run the standard pipeline, without LLVM's own vectorizers.

        Unrolling a loop `partly` is for a GPU. It only multiplies code that is yet to be widened.
        `most_copies` of its body are then made, unless that is 0.
        """
        builder = self._pass_builder(unroll, partly, most_copies)
        builder.getModulePassManager().run(self._module, builder)
        return self

    def simplify(self) -> LlvmModule:
        """Run only those standard passes that simplify one function, and unroll nothing."""
        builder = self._pass_builder(unroll=False)
        for function in self._module.functions:
            if not function.is_declaration:
                builder.getFunctionPassManager().run(function, builder)
        return self

    def link_library(self, bitcode: bytes) -> None:
        """Take from a library only what the module needs, and keep that to the module."""
        library = binding.parse_bitcode(bitcode, self._context)
        library.triple, library.data_layout = self._module.triple, self._module.data_layout
        for item in (*library.functions, *library.global_variables):
            if not item.is_declaration and item.linkage == binding.Linkage.external:
                item.linkage = "linkonce_odr"
        self._module.link_in(library)

    def assembly(self) -> str:
        return str(self._machine.emit_assembly(self._module))

    def object_code(self, *, reorder: bool = True) -> bytes:
        """Without `reorder`, instructions keep the order in which they stand."""
        binding.set_option("anywarp", f"-enable-misched={int(reorder)}")
        return bytes(self._machine.emit_object(self._module))

    def _pass_builder(
        self, unroll: bool, partly: bool = False, most_copies: int = 0
    ) -> binding.PassBuilder:
        for option in _PARTIAL_UNROLLING:
            binding.set_option("anywarp", f"{option}={int(partly)}")
        binding.set_option("anywarp", f"-unroll-max-count={most_copies or 2**32 - 1}")
        # The default of 4 is too little to work out how often `i += 32` goes round.
        binding.set_option("anywarp", f"-scev-cheap-expansion-budget={10 if most_copies else 4}")
        options = binding.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = options.slp_vectorization = options.loop_interleaving = False
        options.loop_unrolling = unroll
        return binding.create_pass_builder(self._machine, options)


def to_bitcode(text: str) -> bytes:
    """Unlike the text, this is a form that later versions of LLVM promise to read."""
    return bytes(binding.parse_assembly(text, binding.create_context()).as_bitcode())


def from_bitcode(bitcode: bytes) -> str:
    return str(binding.parse_bitcode(bitcode, binding.create_context()))


def link(texts: Sequence[str]) -> str:
    context = binding.create_context()
    first, *others = (binding.parse_assembly(text, context) for text in texts)
    for other in others:
        first.link_in(other)
    return str(first)


def data_layout(machine: Machine) -> str:
    return str(_target_machine(machine).target_data)


def host_machine() -> Machine:
    features = binding.get_host_cpu_features().flatten()
    return Machine(binding.get_process_triple(), binding.get_host_cpu_name(), features)


@cache
def _target_machine(machine: Machine) -> binding.TargetMachine:
    _initialize()
    return binding.Target.from_triple(machine.triple).create_target_machine(
        machine.processor, machine.features, opt=2, reloc="pic", codemodel="small"
    )


@cache
def _initialize() -> None:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    for option in _OPTIONS:
        binding.set_option("anywarp", option)
