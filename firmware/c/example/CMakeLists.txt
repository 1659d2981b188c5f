# The example and the library's tests, for QEMU's mps2-an386. `cargo xtask firmware c` builds and runs them.
cmake_minimum_required(VERSION 3.20)

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -ffreestanding")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(sneq_example C)

set(SNEQ_RUST_TARGET thumbv7em-none-eabihf CACHE STRING "")
set(SNEQ_LINKS ON CACHE BOOL "")
add_subdirectory(.. sneq)

set(MODEL_FOLDER "${CMAKE_BINARY_DIR}" CACHE PATH "Holds the model.h and shop.h that `sneq export --as c` wrote, and recordings.h")

function(add_program name source)
  add_executable(${name} ${source} board.c)
  target_include_directories(${name} PRIVATE . "${MODEL_FOLDER}")
  target_compile_options(${name} PRIVATE -std=c99 -Os -Wall -Wextra -pedantic -Werror)
  target_link_options(${name} PRIVATE -nostdlib "-T${CMAKE_CURRENT_SOURCE_DIR}/board.ld")
  target_link_libraries(${name} PRIVATE sneq::sneq gcc)
endfunction()

add_program(example main.c)
add_program(next next.c)
add_program(monitor monitor.c)
add_program(api ../tests/api.c)
