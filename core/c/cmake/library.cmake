# trailcast_add_library(NAME [FUNCTION...])
#
# Adds a static library of the API. Given functions, it has only those, and is optimised for them
# alone, which makes firmware smaller.
#
# Cargo compiles it to one object file. Cargo's own archive isn't used, since that has Rust's
# `sqrtf`, `fmodf` and others, which would take the place of the program's.
function(trailcast_add_library name)
  if(CMAKE_CROSSCOMPILING AND NOT TRAILCAST_RUST_TARGET)
    message(FATAL_ERROR "To cross-compile, set TRAILCAST_RUST_TARGET to Rust's name for the target")
  endif()

  set(profile c)
  if(TRAILCAST_SMALL)
    set(profile c-small)
  endif()
  set(cargo "${TRAILCAST_CARGO}" rustc --quiet --locked --package trailcast-c --profile ${profile}
    --crate-type staticlib --features panic-handler --target-dir "${TRAILCAST_CARGO_DIR}")
  if(TRAILCAST_RUST_TARGET)
    list(APPEND cargo --target "${TRAILCAST_RUST_TARGET}")
  endif()
  # As with CFLAGS, the environment counts only when CMake is first run.
  set(flags --unset=RUSTFLAGS)
  if(TRAILCAST_RUSTFLAGS)
    set(flags "RUSTFLAGS=${TRAILCAST_RUSTFLAGS}")
  endif()
  list(PREPEND cargo "${CMAKE_COMMAND}" -E env --unset=CARGO_ENCODED_RUSTFLAGS "${flags}")
  list(APPEND cargo --)
  if(ARGN)
    # Rust's core calls the panic handler by name.
    string(JOIN "," kept *rust_begin_unwind* ${ARGN})
    list(APPEND cargo -Cpasses=internalize,globaldce "-Cllvm-args=-internalize-public-api-list=${kept}")
  endif()

  # Each set of options has its own file, since cargo writes none for a build that is up to date.
  string(MD5 options "${cargo}")
  set(built "${TRAILCAST_CARGO_DIR}/trailcast-${options}${CMAKE_C_OUTPUT_EXTENSION}")
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}${CMAKE_C_OUTPUT_EXTENSION}")

  # Cargo knows what is out of date, so this runs in every build.
  add_custom_target(${name}_object
    COMMAND ${cargo} "--emit=obj=${built}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}" "${object}"
    BYPRODUCTS "${object}"
    WORKING_DIRECTORY "${trailcast_SOURCE_DIR}"
    COMMENT "Building ${name} with cargo"
    VERBATIM)
  set_source_files_properties("${object}" PROPERTIES EXTERNAL_OBJECT TRUE GENERATED TRUE)

  add_library(${name} STATIC "${object}")
  add_dependencies(${name} ${name}_object)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${trailcast_SOURCE_DIR}/include>")
  if(NOT MSVC)
    # This leaves out the functions that a program doesn't call.
    target_link_options(${name} INTERFACE
      "$<IF:$<PLATFORM_ID:Darwin,iOS>,LINKER:-dead_strip,LINKER:--gc-sections>")
    target_link_libraries(${name} INTERFACE m)
  endif()
endfunction()
