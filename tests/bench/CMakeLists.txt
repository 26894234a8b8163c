# The yardstick is a program of its own, built as its header says, whatever the project's flags are.
add_executable(navd-yardstick yardstick.c)
target_compile_options(navd-yardstick PRIVATE -O2 -w)
target_link_libraries(navd-yardstick PRIVATE m)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/yardstick\\.c$")
add_executable(navd-bench ${sources})
target_compile_definitions(navd-bench PRIVATE _GNU_SOURCE YARDSTICK="$<TARGET_FILE:navd-yardstick>")
target_compile_options(navd-bench PRIVATE -Wno-conversion -Wno-missing-field-initializers)
target_link_libraries(navd-bench PRIVATE nav)
add_dependencies(navd-bench navd-yardstick)
