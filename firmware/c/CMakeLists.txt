# Builds the library with cargo, as the target sneq::sneq:
#
#   set(SNEQ_RUST_TARGET thumbv7em-none-eabihf)
#   add_subdirectory(path/to/sneq/firmware/c sneq)
#   target_link_libraries(app PRIVATE sneq::sneq)
cmake_minimum_required(VERSION 3.20)
project(sneq NONE)

set(SNEQ_RUST_TARGET "" CACHE STRING "Rust's name for the processor and its float ABI; empty for this computer")
set(SNEQ_CARGO_FOLDER "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
option(SNEQ_EDGES "Answer from models that were trained --with-edges" OFF)
option(SNEQ_LINKS "Answer from models that were trained with an order or --links" OFF)
find_program(SNEQ_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(options --release --locked --package sneq-c --target-dir "${SNEQ_CARGO_FOLDER}")
if(SNEQ_RUST_TARGET)
  list(APPEND options --target ${SNEQ_RUST_TARGET})
elseif(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "Set SNEQ_RUST_TARGET, for example to thumbv7em-none-eabihf; `rustup target list` has them all")
endif()
if(SNEQ_EDGES)
  list(APPEND options --features edges)
endif()
if(SNEQ_LINKS)
  list(APPEND options --features links)
endif()

cmake_path(APPEND SNEQ_CARGO_FOLDER ${SNEQ_RUST_TARGET} release libsneq.a OUTPUT_VARIABLE built)
set(library "${CMAKE_CURRENT_BINARY_DIR}/libsneq.a")
if(APPLE OR WIN32)
  # Only an ELF library can have its symbols hidden.
  set(finish -E copy_if_different "${built}" "${library}")
else()
  set(finish "-DBUILT=${built}" "-DLIBRARY=${library}" "-DRUST_TARGET=${SNEQ_RUST_TARGET}" "-DAR=${CMAKE_AR}"
    -P hide-symbols.cmake)
endif()
# It runs at every build, since cargo knows best what has changed.
add_custom_target(sneq_cargo
  COMMAND "${SNEQ_CARGO}" build ${options}
  COMMAND "${CMAKE_COMMAND}" ${finish}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${library}"
  VERBATIM)

add_library(sneq::sneq STATIC IMPORTED GLOBAL)
add_dependencies(sneq::sneq sneq_cargo)
set_target_properties(sneq::sneq PROPERTIES
  IMPORTED_LOCATION "${library}"
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include"
  # Drops the calls, kernels and sources that the program does not use.
  INTERFACE_LINK_OPTIONS "$<IF:$<PLATFORM_ID:Darwin>,LINKER:-dead_strip,LINKER:--gc-sections>")
