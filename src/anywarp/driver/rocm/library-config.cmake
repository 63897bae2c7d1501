# find_package(@NAME@), for one of ROCm's libraries that anywarp provides.
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake")

set(@NAME@_INCLUDE_DIRS "${HIP_INCLUDE_DIR}")
set(@NAME@_LIBRARIES @TARGET@)
if(NOT TARGET @TARGET@)
  add_library(@TARGET@ INTERFACE IMPORTED)
  set_property(TARGET @TARGET@ PROPERTY INTERFACE_LINK_LIBRARIES @LIBRARY@ hip::host)
endif()
