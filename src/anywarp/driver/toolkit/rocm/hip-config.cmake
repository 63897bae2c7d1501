# find_package(hip): anywarp's headers and runtime, under the targets and variables of AMD's package.
get_filename_component(HIP_PACKAGE_PREFIX_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
foreach(_prefix hip HIP)
  set(${_prefix}_VERSION @VERSION@)
  set(${_prefix}_INCLUDE_DIR "${HIP_PACKAGE_PREFIX_DIR}/include")
  set(${_prefix}_INCLUDE_DIRS "${HIP_PACKAGE_PREFIX_DIR}/include")
  set(${_prefix}_LIB_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/lib64")
  set(${_prefix}_BIN_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/bin")
  set(${_prefix}_HIPCC_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipcc")
  set(${_prefix}_HIPCONFIG_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipconfig")
  set(${_prefix}_LIBRARIES hip::host hip::device)
endforeach()

if(TARGET hip::host)
  return()
endif()

foreach(_target amdhip64 host device)
  add_library(hip::${_target} UNKNOWN IMPORTED)
  set_target_properties(hip::${_target} PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_INCLUDE_DIRECTORIES "${HIP_INCLUDE_DIR}"
    IMPORTED_LOCATION "${HIP_LIB_INSTALL_DIR}/libamdhip64.so")
endforeach()

# This one is for projects whose C++ compiler is hipcc or its clang++.
set(_options "SHELL:-x hip")
foreach(_target IN LISTS GPU_TARGETS AMDGPU_TARGETS)
  list(APPEND _options --offload-arch=${_target})
endforeach()
set_property(TARGET hip::device PROPERTY
  INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:${_options}>")
