# The yardstick is a program of its own, built as its header says, whatever the project's flags are.
add_executable(navd-yardstick yardstick.c)
target_compile_options(navd-yardstick PRIVATE -O2 -w)
target_link_libraries(navd-yardstick PRIVATE m)

set(support calls.c maps.c measure.c)
add_library(bench-support STATIC ${support})
target_include_directories(bench-support PUBLIC .)
target_compile_definitions(bench-support PUBLIC _GNU_SOURCE PRIVATE YARDSTICK="$<TARGET_FILE:navd-yardstick>")
target_compile_options(bench-support PUBLIC -Wno-conversion -Wno-missing-field-initializers)
target_link_libraries(bench-support PUBLIC nav)
add_dependencies(bench-support navd-yardstick)

file(GLOB parts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM parts yardstick.c ${support})
add_executable(navd-bench ${parts})
find_package(PkgConfig REQUIRED)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
target_link_libraries(navd-bench PRIVATE bench-support PkgConfig::CJSON)

add_subdirectory(crowds)
add_subdirectory(levels)
add_subdirectory(peers)
add_subdirectory(transport)
