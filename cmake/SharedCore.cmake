# libnav_ffi.so: core as a shared library, for other languages. It is not named libnav.so, which
# -lnav would then take in place of the static library.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/include/nav/*.h)
set(exports ${PROJECT_BINARY_DIR}/nav_ffi.map)
set(script ${PROJECT_SOURCE_DIR}/cmake/ListExports.cmake)
add_custom_command(OUTPUT ${exports} DEPENDS ${headers} ${script} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=${exports} "-DHEADERS=${headers}" -P ${script})

add_library(nav_ffi SHARED $<TARGET_OBJECTS:nav> ${exports})
set_target_properties(nav_ffi PROPERTIES LINKER_LANGUAGE C LINK_DEPENDS ${exports}
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(nav_ffi PRIVATE LINKER:--version-script=${exports})
target_link_libraries(nav_ffi PRIVATE m)
if(TARGET navctl AND NOT NAVD_SANITIZE) # so that building the programs is enough to install
    add_dependencies(navctl nav_ffi)
endif()
