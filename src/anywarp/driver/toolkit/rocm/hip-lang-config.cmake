# What enable_language(HIP) loads: the library that a target with HIP sources is linked to.
get_filename_component(_libraries "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)

if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device UNKNOWN IMPORTED)
  set_property(TARGET hip-lang::device PROPERTY IMPORTED_LOCATION "${_libraries}/libamdhip64.so")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
