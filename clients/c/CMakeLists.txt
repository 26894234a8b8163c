file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(navd_client STATIC ${sources})
add_library(navd::client ALIAS navd_client)
set_target_properties(navd_client navd_proto PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Of core it takes only the inline headers.
target_include_directories(navd_client PUBLIC include ${PROJECT_SOURCE_DIR}/core/include)
target_compile_definitions(navd_client PRIVATE _GNU_SOURCE)
target_link_libraries(navd_client PUBLIC navd_proto m)

# navctl reads options and writes JSON with the daemon's own codec.
file(GLOB sources CONFIGURE_DEPENDS navctl/*.c)
add_executable(navctl ${sources})
target_link_libraries(navctl PRIVATE navd_client navd_server)
