enable_language(CXX)
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
if(MSVC)
  add_compile_options(/W3 /WX)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wdouble-promotion -Werror)
endif()

add_library(check STATIC check.c)
target_include_directories(check PUBLIC .)
target_link_libraries(check PUBLIC trailcast)

add_library(calls STATIC calls/arguments.c calls/world.c calls/scene_calls.c calls/nav_calls.c
  calls/run.c)
target_link_libraries(calls PUBLIC check)

set(page "${PROJECT_SOURCE_DIR}/../../docs/c.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
file(READ "${page}" text)
string(REGEX MATCH "```c\r?\n([^`]*)" text "${text}")
file(GENERATE OUTPUT manual.c CONTENT "${CMAKE_MATCH_1}")

foreach(source scenes.c navigation.c drawing.cpp guards.c sequences.c ../examples/tour.c
    "${CMAKE_CURRENT_BINARY_DIR}/manual.c")
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE calls)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
set_tests_properties(manual PROPERTIES PASS_REGULAR_EXPRESSION "of 20.0.*at 18, 14")
set_tests_properties(tour PROPERTIES PASS_REGULAR_EXPRESSION "path arrives.*8 agents arrive")

option(TRAILCAST_FUZZER "Build the sequences of calls for Clang's libFuzzer too" OFF)
if(TRAILCAST_FUZZER)
  add_executable(fuzzer fuzzer.c)
  target_link_libraries(fuzzer PRIVATE calls -fsanitize=fuzzer)
endif()

if(NOT MSVC)
  add_executable(cost ../cost/cost.c)
  target_link_libraries(cost PRIVATE check)
endif()

# Builds and runs the user's project in each language, with these options.
function(add_user_tests name)
  foreach(language C CXX)
    add_test(NAME ${name}_${language} COMMAND "${CMAKE_CTEST_COMMAND}"
      --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/user" ${name}_${language} -C $<CONFIG>
      --build-generator "${CMAKE_GENERATOR}"
      --build-options -DLANGUAGE=${language} ${ARGN}
        "-DCMAKE_${language}_COMPILER=${CMAKE_${language}_COMPILER}"
        "-DCMAKE_${language}_FLAGS=${CMAKE_${language}_FLAGS}"
        "-DCMAKE_EXE_LINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS}"
      --test-command user)
  endforeach()
endfunction()

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
add_test(NAME install
  COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}" --config "$<CONFIG>")
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
add_user_tests(find_package "-DCMAKE_PREFIX_PATH=${prefix}")
set_tests_properties(find_package_C find_package_CXX PROPERTIES FIXTURES_REQUIRED installed)
add_user_tests(add_subdirectory "-DTRAILCAST_SOURCE=${PROJECT_SOURCE_DIR}"
  "-DTRAILCAST_CARGO_DIR=${TRAILCAST_CARGO_DIR}" "-DTRAILCAST_RUSTFLAGS=${TRAILCAST_RUSTFLAGS}"
  "-DTRAILCAST_RUST_TARGET=${TRAILCAST_RUST_TARGET}" "-DTRAILCAST_SMALL=${TRAILCAST_SMALL}")
