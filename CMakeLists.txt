cmake_minimum_required(VERSION 3.25)
project(navd VERSION 0.1.0 DESCRIPTION "A pathfinding daemon for game servers" LANGUAGES C)

option(NAVD_CORE_ONLY "Build only core/ and its unit tests, which need nothing but libc" OFF)
option(NAVD_WERROR "Treat compiler warnings as errors" ON)
set(NAVD_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A fused multiply-add rounds differently, and answers must be the same on every machine.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wconversion -Wshadow)
if(NAVD_WERROR)
    # A newer library may deprecate a function, which must not stop a release from building.
    add_compile_options(-Werror -Wno-error=deprecated-declarations)
endif()
if(NAVD_SANITIZE)
    add_compile_options(-fsanitize=${NAVD_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${NAVD_SANITIZE})
endif()

enable_testing()
set(product core)
set(tests tests/unit)
if(NOT NAVD_CORE_ONLY)
    list(APPEND product proto server clients/c)
    list(APPEND tests tests/clients tests/daemon tests/fuzz tests/bench)
endif()
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/tests) # as in the image's build
    set(tests)
endif()
foreach(part IN LISTS product tests)
    add_subdirectory(${part})
endforeach()
include(cmake/Install.cmake)
