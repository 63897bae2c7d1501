"""Write the tables through which the runtime finds an image's kernels and variables."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.shared_memory import Footprint
from anywarp.compiler.cpu.target import CpuTarget, needed_features
from anywarp.compiler.ir.builder import c_string
from anywarp.compiler.ir.interface import AddressSpace, Kernel
from anywarp.compiler.ir.types import PTR
from anywarp.compiler.ir.values import Aggregate, Expression, Function, Module, Variable, zero
from anywarp.compiler.options import ImageOptions
from anywarp.targets import processors


@dataclass(frozen=True, slots=True)
class EntryPoint:
    run: Function
    executor: abi.Executor = abi.Executor.THREADS
    row_multiple: int = 1
    length_multiple: int = 1
    lanes: int = 1
    scratch_fixed: int = 0
    scratch_per_vector: int = 0


def describe_kernel(
    module: Module, kernel: Kernel, entries: list[EntryPoint], footprint: Footprint
) -> Aggregate:
    rows = [abi.ENTRY.constant(**{n: getattr(e, n) for n in abi.ENTRY.fields}) for e in entries]
    parameters = [abi.PARAMETER.constant(offset=at, size=size) for at, size in kernel.parameters]
    return abi.KERNEL.constant(
        symbol=c_string(module, kernel.symbol),
        entries=module.constant(abi.ENTRY.array(rows)),
        parameters=module.constant(abi.PARAMETER.array(parameters)),
        entry_count=len(entries),
        parameter_count=len(parameters),
        parameter_bytes=kernel.parameter_bytes,
        max_threads=kernel.max_threads,
        warp_size=kernel.warp_size,
        flushes_subnormals=kernel.flushes_by_mode,
        **asdict(footprint),
    )


def describe_variable(module: Module, variable: Variable, redirect: Variable | None) -> Aggregate:
    variable.constant, variable.set_by_host = False, True
    space = (
        abi.VariableSpace.CONSTANT
        if variable.type.space == AddressSpace.CONSTANT
        else abi.VariableSpace.GLOBAL
    )
    return abi.VARIABLE.constant(
        symbol=c_string(module, variable.name),
        address=Expression(PTR, "addrspacecast", (variable,)),
        redirect=redirect or zero(PTR),
        size=variable.content.size,
        space=abi.VariableSpace.MANAGED if redirect else space,
    )


def describe_processor(module: Module, target: CpuTarget) -> None:
    """The runtime reads this before it runs anything of the image."""
    words = c_string(module, " ".join([target.machine.processor, *needed_features(target.machine)]))
    words.name, words.linkage = processors.SYMBOL, ""


def describe_image(
    module: Module,
    options: ImageOptions,
    kernels: list[Aggregate],
    variables: list[Aggregate],
    services: Variable,
) -> Variable:
    table = abi.IMAGE.constant(
        version=abi.IMAGE_VERSION,
        hardware_width=options.hardware_width,
        cuda_arch=options.cuda_arch,
        kernel_count=len(kernels),
        variable_count=len(variables),
        kernels=module.constant(abi.KERNEL.array(kernels)),
        variables=module.constant(abi.VARIABLE.array(variables)),
        services=services,
    )
    image = Variable(abi.IMAGE_SYMBOL, table.type, table, linkage="", constant=True)
    module.variables[image.name] = image
    return image
