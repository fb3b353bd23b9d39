# A user's project in one LANGUAGE, which takes Trailcast from its source if TRAILCAST_SOURCE is set.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES ${LANGUAGE})

if(TRAILCAST_SOURCE)
  add_subdirectory("${TRAILCAST_SOURCE}" trailcast)
else()
  find_package(trailcast 0.1 REQUIRED)
endif()
set_source_files_properties(main.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(user main.c)
target_link_libraries(user PRIVATE trailcast::trailcast)
