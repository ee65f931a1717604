cmake_minimum_required(VERSION 3.18)
project(farm CXX)

option(DESYNC "Plant a desync" OFF)
find_package(simctl 0.1 REQUIRED)

add_library(farm MODULE game.cpp)
set_target_properties(farm PROPERTIES PREFIX "")
target_compile_features(farm PRIVATE cxx_std_17)
target_compile_definitions(farm PRIVATE $<$<BOOL:${DESYNC}>:DESYNC>)
target_link_libraries(farm PRIVATE simctl::sim)

enable_testing()
simctl_add_test(determinism MODULE farm PATHS match.json OPTIONS --check)
