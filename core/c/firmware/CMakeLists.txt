# Firmware in C for the Cortex-M4F board that QEMU emulates. docs/c.md says how to build it.
cmake_minimum_required(VERSION 3.21)
project(firmware LANGUAGES C)

set(LEVEL "" CACHE PATH "The folder that `trailcast budget` wrote the sample level to")
set(TRAILCAST_SMALL ON CACHE BOOL "")
add_subdirectory(.. trailcast)

set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra -Werror -Os -ffunction-sections -fdata-sections)
add_link_options(-nostartfiles "-T${PROJECT_SOURCE_DIR}/board.ld" --specs=nano.specs
  LINKER:-z,noexecstack)

trailcast_add_library(queries tc_status_message tc_mesh_open tc_mesh_raycast tc_navmesh_def_small
  tc_navmesh_open tc_path_query_default tc_navmesh_find_path)
add_executable(query-only query-only.c start.c)
target_link_libraries(query-only PRIVATE queries)
target_compile_options(query-only PRIVATE "-Wa,-I${LEVEL}")
set_source_files_properties(query-only.c PROPERTIES
  OBJECT_DEPENDS "${LEVEL}/level.mesh;${LEVEL}/level.nav")

# The tour takes its heap and its printing from newlib.
add_executable(tour ../examples/tour.c start.c)
target_link_libraries(tour PRIVATE trailcast::trailcast)
target_link_options(tour PRIVATE --specs=rdimon.specs -u_printf_float -uinitialise_monitor_handles)
