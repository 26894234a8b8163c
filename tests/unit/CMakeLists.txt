file(GLOB support CONFIGURE_DEPENDS support/*.c)
file(GLOB suites CONFIGURE_DEPENDS *_test.c)
find_package(Threads REQUIRED)
add_executable(nav-unit ${support} ${suites})
target_link_libraries(nav-unit PRIVATE nav Threads::Threads)
target_compile_options(nav-unit PRIVATE -Wno-conversion -Wno-missing-field-initializers)
if(NAVD_SANITIZE)
    target_compile_options(nav-unit PRIVATE -O2) # the oracles are slow enough as it is
endif()

foreach(suite IN LISTS suites)
    get_filename_component(name ${suite} NAME_WE)
    add_test(NAME ${name} COMMAND nav-unit ${name})
endforeach()

add_executable(hex-example ${PROJECT_SOURCE_DIR}/examples/hex.c)
target_link_libraries(hex-example PRIVATE nav)
add_test(NAME hex_example COMMAND hex-example)
set_tests_properties(hex_example PROPERTIES PASS_REGULAR_EXPRESSION "^cost 8: 0,0 .* 4,0\n4 hexes")
