# cmake -DBUILT=cargo/libsneq.a -DLIBRARY=libsneq.a [-DRUST_TARGET=thumbv6m-none-eabi] [-DAR=ar] -P hide-symbols.cmake
#
# A Rust static library exports its own memcpy, strlen, sinf and __aeabi_*, which would displace the C library's all
# over the user's program. This links what sneq.h needs into one object, and makes every other name in it local.
cmake_minimum_required(VERSION 3.20)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

find_program(RUSTC rustc HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
execute_process(COMMAND "${RUSTC}" --print target-libdir OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
# rust-objcopy does not find Rust's own LLVM by itself.
string(JOIN : libraries "${folder}/../../.." $ENV{LD_LIBRARY_PATH})
set(ENV{LD_LIBRARY_PATH} "${libraries}")
find_program(LLD NAMES rust-lld lld HINTS "${folder}/../bin")
find_program(OBJCOPY NAMES rust-objcopy llvm-objcopy HINTS "${folder}/../bin")
if(NOT AR)
  unset(AR CACHE)
  find_program(AR NAMES ar llvm-ar)
endif()
if(NOT LLD OR NOT OBJCOPY OR NOT AR)
  message(WARNING "Without lld, llvm-objcopy and ar, libsneq.a exports Rust's memcpy and the like. Link it last.")
  run("${CMAKE_COMMAND}" -E copy_if_different "${BUILT}" "${LIBRARY}")
  return()
endif()

file(READ "${CMAKE_CURRENT_LIST_DIR}/include/sneq.h" header)
string(REGEX MATCHALL "sneq_[a-z0-9_]+\\(" calls "${header}")
list(TRANSFORM calls REPLACE "(.+)\\(" "--undefined=\\1")

set(removed .llvmbc .llvmcmd .llvm_addrsig)
if(RUST_TARGET MATCHES -none)
  # libgcc has no such note there, and GNU ld warns if only some objects do.
  list(APPEND removed .note.GNU-stack)
endif()
list(TRANSFORM removed PREPEND --remove-section=)

set(draft "${LIBRARY}.draft")
file(REMOVE_RECURSE "${draft}")
file(MAKE_DIRECTORY "${draft}")
# Each function keeps its section, so the user's linker still drops what is not called.
run("${LLD}" -flavor gnu --relocatable --gc-sections --force-group-allocation ${calls} "${BUILT}" -o "${draft}/sneq.o")
run("${OBJCOPY}" --wildcard --keep-global-symbol=sneq_* --strip-debug ${removed} "${draft}/sneq.o")
run("${AR}" rcsD "${draft}/libsneq.a" "${draft}/sneq.o")
run("${CMAKE_COMMAND}" -E copy_if_different "${draft}/libsneq.a" "${LIBRARY}")
file(REMOVE_RECURSE "${draft}")
