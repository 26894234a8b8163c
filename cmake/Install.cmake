# What `cmake --install` gives. The package files find everything from their own place, so an
# installed tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(out ${PROJECT_BINARY_DIR}/package)
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(install_pkg_config name description requires libs)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/library.pc.in ${out}/${name}.pc @ONLY)
    install(FILES ${out}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS nav nav_ffi)
install(DIRECTORY core/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install_pkg_config(nav "Paths and flow fields on grids, in process" "" "-lnav -lm")

configure_file(cmake/navdConfig.cmake.in ${out}/navdConfig.cmake @ONLY)
write_basic_package_version_file(${out}/navdConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${out}/navdConfig.cmake ${out}/navdConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/navd)

if(NOT NAVD_CORE_ONLY)
    install(TARGETS navd navctl COMPONENT daemon)
    install(FILES docker/navd.service DESTINATION lib/systemd/system COMPONENT daemon)
    install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT daemon EXCLUDE_FROM_ALL)
    install(TARGETS navd_client navd_proto)
    install(DIRECTORY clients/c/include/ TYPE INCLUDE)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/proto/navd TYPE INCLUDE FILES_MATCHING PATTERN *.h)
    install(DIRECTORY proto/navd DESTINATION ${CMAKE_INSTALL_DATADIR}/navd/proto)
    install_pkg_config(navd-client "Client for the navd pathfinding daemon" libprotobuf-c
                       "-lnavd_client -lnavd_proto -lm")
endif()
