"""Run clang over a user's source, in nvcc's dialect as far as clang can be led to it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

from anywarp.compiler.ir.interface import CONVERGED, DIVIDES_APPROXIMATELY, FAST_MATH, FLUSHES
from anywarp.frontend import hip, nvidia, openmp, precompiled, predefined
from anywarp.frontend.attempts import Attempts
from anywarp.frontend.dialect import Repairer, spaces
from anywarp.frontend.dialect.reports import RepairContext
from anywarp.frontend.files import as_operand
from anywarp.frontend.includes import read_with_includes
from anywarp.frontend.opencl import flags as opencl
from anywarp.frontend.options import (
    ANY_WIDTH_ADAPTERS,
    CCCL_ADAPTERS,
    CompileOptions,
    Source,
    own_include_dirs,
    system_include_dirs,
)
from anywarp.frontend.source_rewriting import Editor, Overlay
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.depfiles import read_dependency_file
from anywarp.support.toolchain.environment import holds_toolkit_headers
from anywarp.support.toolchain.tracing import FileTrace

# What nvcc and gcc let pass, and so what real programs do.
_LENIENT: Final = (
    "-fno-strict-aliasing",
    "-fno-strict-return",  # falling off the end of a function is no trap
    "-Wno-unknown-warning-option",  # builds pass gcc's
    "-Wno-ignored-optimization-argument",
    "-Wno-register",
    *("-Wno-invalid-source-encoding", "-Wno-invalid-utf8"),  # a legacy encoding's bytes stay
    "-Wno-vla-cxx-extension",
    "-Wno-reserved-user-defined-literal",  # "%"PRId64
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-invalid-constexpr",
    "-Wno-c++20-extensions",  # among them most missing `typename`s
    "-Wno-unknown-pragmas",  # nvcc's own
    "-Wno-pass-failed",  # a `#pragma unroll` is only a hint
    "-Wno-error=c++11-narrowing",
    "-Wno-error=c++11-narrowing-const-reference",
)
_LENIENT_C: Final = (
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
)
_TWO_SIDES: Final = (
    "-nocudainc",
    "-nocudalib",
    f"--cuda-path={os.devnull}",  # or clang would adapt itself to an installed toolkit
    "--cuda-gpu-arch=sm_80",
    "--cuda-feature=+ptx80",
    *("-Xclang", "-target-sdk-version=12.4"),  # selects the current launch and registration calls
)
_CUDA: Final = (
    "-D__CUDACC__",
    "-D__CUDACC_VER_MAJOR__=13",
    "-D__CUDACC_VER_MINOR__=0",
    "-D__CUDACC_VER_BUILD__=0",
    "-D__CUDA_API_VER_MAJOR__=13",
    "-D__CUDA_API_VER_MINOR__=0",
    "-D__CUDACC_DEVICE_ATOMIC_BUILTINS__",
    "-D__CUDACC_RELAXED_CONSTEXPR__",
    "-D__CUDACC_EXTENDED_LAMBDA__",
    # nvcc's host pass puts a limited stand-in for a device lambda. Ours are all ordinary.
    "-D__nv_is_extended_device_lambda_closure_type(...)=false",
    "-D__nv_is_extended_host_device_lambda_closure_type(...)=false",
    "-D__nv_is_extended_device_lambda_with_preserved_return_type(...)=false",
    *("-include", "cuda_runtime.h"),
)
_RELOCATABLE: Final = (
    "-fgpu-rdc",
    "--no-offload-new-driver",  # the older one registers kernels from a constructor
    "-cuid=anywarp",  # both passes must agree on it, and we take it off the names again
    "-D__CUDACC_RDC__",
    "-DCUB_DISABLE_CDP",  # or CUB and Thrust would launch kernels from kernels
)
_NVCC: Final = ("-D__NVCC__", "-D__NVCC_DIAG_PRAGMA_SUPPORT__")
_VENDOR_MACROS: Final = {"nvidia": ("-D__ANYWARP_NVIDIA__",), "amd": ("-D__ANYWARP_AMD__",)}
# The IR of an optimised build, before LLVM has deleted what we must define or report.
_UNOPTIMIZED_IR: Final = ("-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm")
# The last keeps each file's name as the user wrote it.
_WITH_LINES: Final = ("-O2", "-gline-tables-only", "-fdebug-compilation-dir=.")
# On the device `new` gives null when the heap is full.
_DEVICE: Final = ("--cuda-device-only", "-fcheck-new", *_WITH_LINES)
_TYPES: Final = ("-Xclang", "-debug-info-kind=standalone")
# A host compiler does not fuse unless asked to, and programs compare its results with the GPU's.
# Their random number generators overflow an `int`, which gcc lets wrap and clang would exploit.
_HOST: Final = ("-O2", "-fPIC", "-ffp-contract=off", "-fwrapv")
# The host's compiler will put our assembly among its own, and numbers the debug files itself.
_FOR_ANY_ASSEMBLER: Final = ("-g0", "-fno-addrsig", "-fno-verbose-asm")


@dataclass(frozen=True, slots=True)
class ClangRun:
    """One run of clang. `output` exists only if it went well."""

    ok: bool
    messages: str
    output: Path
    read: list[str]


@dataclass(frozen=True, slots=True)
class Frontend:
    source: Source
    options: CompileOptions
    toolchain: Toolchain
    scratch: Path
    editor: Editor | None = None
    trace: FileTrace = field(default_factory=FileTrace)  # of every pass

    def device_ir(self) -> ClangRun:
        """The device's side, for the one target of `options`."""
        return self._run(self._device_side(), _UNOPTIMIZED_IR, f"{self.options.view}.ll")

    def typed_device_ir(self) -> ClangRun:
        """The same, with debug information that describes every parameter and variable."""
        return self._run(self._device_side(), [*_UNOPTIMIZED_IR, *_TYPES], "typed.ll")

    def host_ir(self, embedded: Path) -> ClangRun:
        """The host's side, whose constructor registers the bytes of the file `embedded`."""
        embed = ("-Xclang", "-fcuda-include-gpubinary", "-Xclang", str(embedded))
        return self._run(self._host_side(), [*embed, *_UNOPTIMIZED_IR], "host.ll")

    def plain_object(self) -> ClangRun:
        return self._run(self._host_side(), ["-c"], "unit.o")

    def plain_ir(self) -> ClangRun:
        return self._run(self._host_side(), _UNOPTIMIZED_IR, "host.ll")

    def own_files(self, read: Sequence[str]) -> list[str]:
        """Those that are neither anywarp's nor the system's."""
        system = tuple(f"{path}/" for path in system_include_dirs(self.toolchain))
        return [file for file in read if not file.startswith(system)]

    def preprocessed(self, for_device: bool) -> ClangRun:
        side = self._device_side() if for_device else self._host_side()
        return self._run(side, ["-E"], "unit.i")

    def syntax_command(self, for_device: bool) -> list[str]:
        """How a tool that only parses the source must call clang, less the source's name."""
        return [
            *self.toolchain.compiler,
            *self._language_flags(),
            *(self._device_side() if for_device else self._host_side()),
            *self._common_flags(),
            *self._preprocessor_flags(self.scratch / "hidden"),
        ]

    def host_flags(self) -> list[str]:
        foreign = _FOR_ANY_ASSEMBLER if self.options.as_host_source else ()
        return [*_HOST, *self.options.host_flags, *foreign]

    def include_dirs(self) -> list[tuple[str, str]]:
        """Ours follow the user's, as a toolkit's do. A real toolkit's are left out."""
        ours = (("-isystem", path) for path in own_include_dirs())
        adapters = [CCCL_ADAPTERS]
        if self.source.has_two_sides and not self.options.is_all_at_32:
            adapters.append(ANY_WIDTH_ADAPTERS)
        return [*(("-I", str(path)) for path in adapters), *self._users_include_dirs(), *ours]

    def _users_include_dirs(self) -> list[tuple[str, str]]:
        given = self.options.include_dirs
        return [(flag, path) for flag, path in given if not _is_toolkits(path)]

    def _preprocessor_flags(self, masks: Path) -> list[str]:
        """`masks` is a folder for the files that hide a toolkit's headers."""
        return [
            *(word for pair in self.include_dirs() for word in pair),
            *nvidia.hide_headers(self.toolchain.include_dirs, masks),
            *openmp.header_flags(self.toolchain, self.options.openmp),
            *self.options.macros,
            *(word for file in self.options.included_files for word in ("-include", file)),
        ]

    def _device_side(self) -> list[str]:
        if self.source.language == "opencl":
            return [*_WITH_LINES]
        kind = self.options.targets[0].kind
        in_lockstep = kind == "amd" and self.options.assumes_lockstep
        return [
            *self._cuda_flags(),
            *_DEVICE,
            *self._host_macros(),
            *self._float_flags(),
            *self._target_macros(),
            *_VENDOR_MACROS.get(kind, ()),
            *(_attribute(CONVERGED.strip('"')) if in_lockstep else []),
        ]

    def _host_macros(self) -> list[str]:
        options = self.options
        shared = ["-x", "cuda", f"-std={options.standard}", *_TWO_SIDES, *options.common_flags]
        host = [*shared, "--cuda-host-only", *self.host_flags(), *self._openmp_flags()]
        return predefined.as_on_host(host, [*shared, *_DEVICE], self.toolchain)

    def _float_flags(self) -> list[str]:
        """An attribute stays with its function when files with other flags are linked."""
        options, flags = self.options, []
        if options.fast_math:
            flags += ["-D__ANYWARP_FAST_MATH__", *_attribute(FAST_MATH)]
        if options.fast_math and not options.precise_division:
            flags += _attribute(DIVIDES_APPROXIMATELY)
        if options.fast_math if options.flush_subnormals is None else options.flush_subnormals:
            flags += ["-D__ANYWARP_FTZ__", *_attribute(FLUSHES)]
        return flags

    def _openmp_flags(self) -> list[str]:
        return list(openmp.COMPILE_FLAGS) if self.options.openmp else []

    def _target_macros(self) -> list[str]:
        options = self.options
        if self.source.language == "hip":
            return list(hip.device_macros(options.targets[0], options.warp_size))
        return _redefine("__CUDA_ARCH__", options.cuda_arch)

    def _host_side(self) -> list[str]:
        cuda = [*self._cuda_flags(), "--cuda-host-only"] if self.source.has_two_sides else []
        checks = ["-D__ANYWARP_CHECKS__"] if cuda and self.options.announces_calls else []
        checks += ["-g1"] if checks and not self.options.wants_debug_info else []
        gpu = ["-D__ANYWARP_HOST_OF_GPU__"] if cuda and self.options.has_gpu else []
        return [*cuda, *self.host_flags(), *self._openmp_flags(), *checks, *gpu]

    def _cuda_flags(self) -> list[str]:
        architectures = ",".join(map(str, self.options.cuda_arch_list))
        relocatable = _RELOCATABLE if self.options.relocatable else ()
        if self.source.language == "hip":
            return [*_TWO_SIDES, *hip.FLAGS, *relocatable]
        debug = () if self.options.optimize_device else ("-D__CUDACC_DEBUG__",)
        listed = _redefine("__CUDA_ARCH_LIST__", architectures)
        return [*_TWO_SIDES, *_CUDA, *relocatable, *debug, *listed]

    def _language_flags(self) -> list[str]:
        options = self.options
        if self.source.language == "opencl":
            return opencl.language_flags(options)
        if self.source.has_two_sides and options.standard.endswith(("98", "03")):
            message = f"{self.source.name}: CUDA's headers need C++11, not {options.standard}"
            raise AnywarpError(message, help="give -std=c++11 or later")
        flags = ["-x", "cuda" if self.source.has_two_sides else self.source.language, *_LENIENT]
        if self.source.language == "c":
            flags += [*_LENIENT_C, *options.c_flags]
        else:
            flags.append(f"-std={options.standard}")
        flags += [
            "-D__ANYWARP__",
            f"-D__ANYWARP_WARP_SIZE__={options.warp_size}",
            f"-D__SCALE_WARP_SIZE__={options.warp_size}",
            "-DSCALE_WARP_SIZE_NATIVE=0",
        ]
        if options.as_nvcc:
            flags += _NVCC
        if options.mode:
            chosen = "SCALE_WARP_SIZE_NATIVE" if options.mode == "native" else options.mode
            flags.append(f"-DSCALE_WARP_SIZE={chosen}")
        return flags

    def _run(self, side: Sequence[str], action: Sequence[str], output_name: str) -> ClangRun:
        options, output = self.options, self.scratch / output_name
        dependencies = output.with_suffix(".d")
        name, operand = self.source.name, as_operand(self.source.name)
        setting = [*self._language_flags(), *side, *self._common_flags(), "-Qunused-arguments"]
        command = [
            *self.toolchain.compiler,
            *setting,
            *self._preprocessor_flags(output.with_suffix(".hidden")),
            *action,
            "-fno-crash-diagnostics",
            *("-MD", "-MT", "unit", "-MF", str(dependencies), "-o", str(output), operand),
        ]
        if operand != name:
            command.append(f"-ffile-prefix-map={operand[:3]}={name[0]}")
        header = None
        if self.source.has_two_sides and "-E" not in action:
            searched = [".", *(path for _, path in self._users_include_dirs())]
            place = output.with_suffix(".pch")
            header = precompiled.find(setting, options.macros, searched, self.toolchain, place)
        outcome = self._attempts(command, header, Overlay(output.with_suffix(".overlay"))).run()
        messages = re.sub(f"(?m)^{re.escape(operand)}:", lambda _: f"{name}:", outcome.output)
        read = read_dependency_file(dependencies) if outcome.ok else []
        if header:
            self.trace.sought.update(header.sought)
            read = [file for file in [*read, *header.read] if file not in header.own_files]
        return ClangRun(outcome.ok, messages, output, read)

    def _attempts(
        self, command: list[str], header: precompiled.Header | None, overlay: Overlay
    ) -> Attempts:
        is_hip, for_device = self.source.language == "hip", "--cuda-device-only" in command
        overlay.cover(self.source.name)
        if self.editor:
            self.editor.prepare(overlay)
        if is_hip and for_device:  # ahead of the error, which would cost a whole pass
            folders = [path for _, path in self._users_include_dirs()]
            hip.respell_constraints(read_with_includes([self.source.name], folders), overlay)
        context = RepairContext(
            overlay, system_include_dirs(self.toolchain), for_device, not is_hip
        )
        return Attempts(
            lambda flags: self.trace.run([*command, *flags], self.toolchain),
            overlay,
            Repairer(context) if self.source.has_two_sides else None,
            self.editor,
            is_hip=is_hip,
            for_device=for_device,
            is_quiet="-w" in self.options.common_flags,
            shortcut=header.flags if header else (),
        )

    def _common_flags(self) -> list[str]:
        """The user's, which must not hide the one warning that a repair goes by."""
        given = self.options.common_flags
        if self.source.language != "cuda":
            return given
        quiet = ["-Wno-everything"] if "-w" in given else []
        return [*(flag for flag in given if flag != "-w"), *quiet, *spaces.WARNING_FLAGS]


def _is_toolkits(folder: str) -> bool:
    """CUDA 13 keeps its own CCCL in a folder inside that of the other headers."""
    parent, name = os.path.split(os.path.normpath(folder))
    return holds_toolkit_headers(parent if name == "cccl" else folder)


def _redefine(macro: str, value: int | str) -> list[str]:
    return [f"-U{macro}", f"-D{macro}={value}"]


def _attribute(name: str) -> list[str]:
    return ["-Xclang", "-default-function-attr", "-Xclang", name]
