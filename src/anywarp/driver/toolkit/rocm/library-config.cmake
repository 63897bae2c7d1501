# find_package(@NAME@), for one of ROCm's libraries that anywarp provides.
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake")

set(@NAME@_INCLUDE_DIRS "${HIP_INCLUDE_DIR}")
set(@NAME@_LIBRARIES @TARGET@)
if(NOT TARGET @TARGET@)
  add_library(@TARGET@ UNKNOWN IMPORTED)
  set_target_properties(@TARGET@ PROPERTIES
    IMPORTED_LOCATION "${HIP_LIB_INSTALL_DIR}/@FILE@"
    INTERFACE_LINK_LIBRARIES hip::host)
endif()
