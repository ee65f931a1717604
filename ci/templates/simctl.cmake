# A CTest recipe:
#
#     enable_testing()
#     include(simctl.cmake)
#     simctl_add_test(determinism MODULE my_game PATHS replays OPTIONS --check)
#
# MODULE is a MODULE or SHARED library target. PATHS are relative to the current source folder.
find_program(SIMCTL simctl REQUIRED)

function(simctl_add_test name)
  cmake_parse_arguments(ARG "" "MODULE" "PATHS;OPTIONS" ${ARGN})
  target_compile_options(${ARG_MODULE} PRIVATE -g -fno-eliminate-unused-debug-types -fvisibility=hidden)
  add_test(NAME ${name}
    COMMAND ${SIMCTL} verify ${ARG_PATHS} --sim $<TARGET_FILE:${ARG_MODULE}> ${ARG_OPTIONS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()
