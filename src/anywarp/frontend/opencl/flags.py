"""How clang must be called to read OpenCL C, and what our devices tell a kernel they can do."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Final

from anywarp.frontend.options import CompileOptions

#: The extensions and optional features. Each is also a macro.
_FEATURES: Final = (
    *("cl_khr_fp16", "cl_khr_fp64", "cl_khr_byte_addressable_store", "cl_khr_extended_bit_ops"),
    *(
        f"cl_khr_{operands}_{level}_atomics"
        for operands in ("global_int32", "local_int32", "int64")
        for level in ("base", "extended")
    ),
    *("cl_khr_integer_dot_product", "__opencl_c_integer_dot_product_input_4x8bit"),
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    *("cl_khr_subgroups", "cl_khr_subgroup_extended_types", "cl_khr_subgroup_ballot"),
    *("cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative", "cl_khr_subgroup_rotate"),
    *("cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_non_uniform_arithmetic"),
    *("cl_khr_subgroup_clustered_reduce", "cl_intel_subgroups", "cl_intel_required_subgroup_size"),
)
_FEATURES_SINCE_2: Final = (
    *("__opencl_c_fp64", "__opencl_c_int64", "__opencl_c_subgroups"),
    *("__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables"),
    *("__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst"),
    *("__opencl_c_atomic_scope_device", "__opencl_c_atomic_scope_all_devices"),
    *("__opencl_c_work_group_collective_functions", "cl_ext_float_atomics"),
    *(
        f"__opencl_c_ext_{type}_{space}_atomic_{operation}"
        for type in ("fp32", "fp64")
        for space in ("global", "local")
        for operation in ("add", "min_max")
    ),
)

# NVPTX numbers the address spaces as CUDA's IR does. The kernel is not to know of it.
_TARGET: Final = (
    *("-x", "cl", "--target=nvptx64-nvidia-cuda", "-march=sm_80", "-nogpulib"),
    *("-U__NVPTX__", "-U__PTX__", "-U__CUDA_ARCH__", "-U__IMAGE_SUPPORT__"),
    *("-D__OPENCL_VERSION__=300", "-D__ANYWARP__", "-fno-strict-aliasing"),
    *("-include", "anywarp/opencl/declarations.h"),
)
# The compilers of older drivers let these pass.
_LENIENT: Final = (
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-unknown-warning-option",
    "-fgnu89-inline",  # an `inline` function is a definition
)

#: What we lack, by a pattern for a symbol or for one of clang's errors.
_LACKING: Final[Mapping[str, str]] = {
    r"ocl_(image|sampler)|__translate_sampler|__opencl_c_images|'(read|write)_image": (
        "anywarp does not provide images or samplers: pass the pixels in a `global` buffer"
    ),
    r"__\w*_pipe(_\w+)?$|'(pipe|reserve_id_t|\w+_pipe)'": (
        "anywarp does not provide pipes: pass the data in a `global` buffer"
    ),
    r"enqueue_kernel|__get_kernel_|ocl_(queue|clkevent)|get_default_queue|ndrange_(t|\dD)"
    r"|'(queue_t|clk_event_t)'|blocks support disabled": (
        "anywarp does not provide device-side enqueue: launch each kernel from the host"
    ),
}


def lacking(text: str) -> str | None:
    return next((advice for pattern, advice in _LACKING.items() if re.search(pattern, text)), None)


def language_flags(options: CompileOptions) -> list[str]:
    is_old = options.opencl_standard.startswith("CL1")
    features = _FEATURES if is_old else _FEATURES + _FEATURES_SINCE_2
    return [
        *_TARGET,
        *_LENIENT,
        f"-cl-std={options.opencl_standard}",
        *options.opencl_flags,
        *("-Xclang", ",".join(["-cl-ext=-all", *(f"+{name}" for name in features)])),
        *(f"-D{name}=1" for name in features),
        f"-D__ANYWARP_WARP_SIZE__={options.warp_size}",
    ]
