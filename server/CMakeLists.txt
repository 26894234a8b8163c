find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv>=1.44)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(MAP_LIBRARIES REQUIRED IMPORTED_TARGET expat libzstd libpng)
pkg_check_modules(NET_LIBRARIES REQUIRED IMPORTED_TARGET libmd libnghttp2)
find_library(WSLAY wslay REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/Llhttp.cmake)

file(GLOB_RECURSE web_files CONFIGURE_DEPENDS web/*.html web/*.css web/*.js web/*.svg)
set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedWeb.cmake)
add_custom_command(OUTPUT web_files.c DEPENDS ${web_files} ${embed} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=web_files.c "-DFILES=${web_files}"
                           -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/web -P ${embed})

# Everything but main, so that tests can link it.
file(GLOB sources CONFIGURE_DEPENDS *.c */*.c */*/*.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(navd_server STATIC ${sources} web_files.c)
target_include_directories(navd_server PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(navd_server PUBLIC _GNU_SOURCE NAVD_VERSION="${PROJECT_VERSION}")
target_link_libraries(navd_server PUBLIC nav navd_grpc_proto llhttp PkgConfig::LIBUV PkgConfig::CJSON
                                         PkgConfig::MAP_LIBRARIES SQLite::SQLite3 Threads::Threads
                                         PkgConfig::NET_LIBRARIES ${WSLAY} ZLIB::ZLIB m)

set_source_files_properties(codec/schema_notes.c PROPERTIES
    COMPILE_DEFINITIONS NAVD_DESCRIPTOR_SET="${PROJECT_BINARY_DIR}/navd.binpb"
    OBJECT_DEPENDS ${PROJECT_BINARY_DIR}/navd.binpb)

set_source_files_properties(net/grpc/reflection.c PROPERTIES
    COMPILE_DEFINITIONS NAVD_REFLECTION_SET="${PROJECT_BINARY_DIR}/reflection.binpb"
    OBJECT_DEPENDS ${PROJECT_BINARY_DIR}/reflection.binpb)

if(NAVD_SANITIZE) # which must see each block freed
    set_source_files_properties(net/grpc/blocks.c PROPERTIES COMPILE_DEFINITIONS MOST_BLOCKS_KEPT=0)
endif()

add_executable(navd main.c)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)
target_link_libraries(navd PRIVATE navd_server PkgConfig::SYSTEMD)
