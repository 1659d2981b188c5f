# Defines the target sneq::sneq:
#
#   set(SNEQ_CPU cortex-m4f)
#   find_package(sneq REQUIRED PATHS path/to/this/package NO_CMAKE_FIND_ROOT_PATH)
#   target_link_libraries(app PRIVATE sneq::sneq)
get_filename_component(_sneq_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_sneq_cpu "${SNEQ_CPU}")
if(NOT _sneq_cpu AND NOT CMAKE_CROSSCOMPILING)
  set(_sneq_cpu host)
endif()

if(NOT _sneq_cpu OR NOT EXISTS "${_sneq_root}/lib/${_sneq_cpu}/libsneq.a")
  set(sneq_FOUND FALSE)
  set(sneq_NOT_FOUND_MESSAGE "SNEQ_CPU is \"${SNEQ_CPU}\". Set it to one of: @CPUS@")
elseif(NOT TARGET sneq::sneq)
  add_library(sneq::sneq STATIC IMPORTED)
  set_target_properties(sneq::sneq PROPERTIES
    IMPORTED_LOCATION "${_sneq_root}/lib/${_sneq_cpu}/libsneq.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_sneq_root}/include"
    # Drops the calls, kernels and sources that the program does not use.
    INTERFACE_LINK_OPTIONS "LINKER:--gc-sections")
endif()
unset(_sneq_root)
unset(_sneq_cpu)
