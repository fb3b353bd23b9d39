# Builds Trailcast's C library with cargo. Link to `trailcast::trailcast`, after `add_subdirectory`
# or `find_package(trailcast)`.
cmake_minimum_required(VERSION 3.21)

file(STRINGS ../../Cargo.toml release REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" release "${release}")
project(trailcast VERSION ${release} LANGUAGES C)

option(TRAILCAST_TESTS "Build the tests and the example" OFF)
option(TRAILCAST_SMALL "Optimise for size rather than speed" OFF)
set(TRAILCAST_RUST_TARGET "" CACHE STRING "Rust's target, such as thumbv7em-none-eabihf")
set(TRAILCAST_RUSTFLAGS "$ENV{RUSTFLAGS}" CACHE STRING "Flags for rustc, such as -Ctarget-cpu=x86-64-v3")
set(TRAILCAST_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(TRAILCAST_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

include(cmake/library.cmake)
trailcast_add_library(trailcast)
add_library(trailcast::trailcast ALIAS trailcast)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/trailcast")
write_basic_package_version_file(trailcast-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS trailcast EXPORT trailcast-config INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT trailcast-config NAMESPACE trailcast:: DESTINATION "${package_dir}")
install(FILES "${PROJECT_BINARY_DIR}/trailcast-config-version.cmake" DESTINATION "${package_dir}")
install(FILES include/trailcast.h TYPE INCLUDE)

if(TRAILCAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
