"""Tell the optimiser what a GPU's compiler knows: which accesses of a kernel cannot alias.

A pointer parameter is never into shared memory, and one with `__restrict__` aliases no other.
Calls and fences are left unmarked, so nothing moves across a barrier. Runs after inlining.
"""

from __future__ import annotations

from functools import cache
from itertools import count

from anywarp.compiler.analysis.alias import is_access
from anywarp.compiler.instrument.profiler.abi import MemorySpace
from anywarp.compiler.instrument.profiler.spaces import Spaces
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.interface import Interface, Kernel
from anywarp.compiler.ir.values import Instruction, Module, Value


def separate_accesses(module: Module, interface: Interface) -> None:
    numbers = (int(name[1:]) for name in module.metadata if name[1:].isdecimal())
    names = (f"!{number}" for number in count(max(numbers, default=0) + 1))

    def add_node(text: str) -> str:
        name = next(names)
        module.metadata[name] = text.replace("self", name)
        return name

    def separate(kernel: Kernel) -> None:
        function = module.functions[kernel.symbol]
        spaces = Spaces(function, kernel.restricted)
        sources: dict[Instruction, frozenset[Value]] = {}
        domain, scopes = add_node("distinct !{self}"), dict[Value, str]()
        for inst in function.instructions():
            if is_access(inst):
                found = frozenset(origins(inst.address))
                if all(
                    spaces.of_origin(o) in (MemorySpace.GLOBAL, MemorySpace.SHARED) for o in found
                ):
                    sources[inst] = found
                    for origin in found - scopes.keys():
                        scopes[origin] = add_node(f"distinct !{{self, {domain}}}")

        @cache
        def attachments(own: frozenset[Value]) -> str:
            apart = [o for o in scopes if all(spaces.are_apart(o, mine) for mine in own)]
            lists = ("!{" + ", ".join(scopes[o] for o in group) + "}" for group in (own, apart))
            return "!alias.scope {}, !noalias {}".format(*map(add_node, lists))

        for inst, found in sources.items():
            inst.metadata = attachments(found)

    for kernel in interface.kernels:
        separate(kernel)
