# Has cargo compile the whole library to one object file, and sets `object` to its path.
#
# Cargo's own archive isn't used. It has Rust's `sqrtf`, `fmodf` and others, which would take the
# place of the program's.

if(CMAKE_CROSSCOMPILING AND NOT TRAILCAST_RUST_TARGET)
  message(FATAL_ERROR "To cross-compile, set TRAILCAST_RUST_TARGET, such as thumbv7em-none-eabihf")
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
if(TRAILCAST_RUSTFLAGS)
  list(PREPEND cargo "${CMAKE_COMMAND}" -E env "RUSTFLAGS=${TRAILCAST_RUSTFLAGS}")
endif()

# Each set of options has its own file, since cargo writes none for a build that is up to date.
string(MD5 options "${cargo}")
set(built "${TRAILCAST_CARGO_DIR}/trailcast-${options}${CMAKE_C_OUTPUT_EXTENSION}")
set(object "${PROJECT_BINARY_DIR}/trailcast${CMAKE_C_OUTPUT_EXTENSION}")

# Cargo knows what is out of date, so this runs in every build.
add_custom_target(trailcast_object
  COMMAND ${cargo} -- "--emit=obj=${built}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${built}" "${object}"
  BYPRODUCTS "${object}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Building Trailcast with cargo"
  VERBATIM)
set_source_files_properties("${object}" PROPERTIES EXTERNAL_OBJECT TRUE GENERATED TRUE)
