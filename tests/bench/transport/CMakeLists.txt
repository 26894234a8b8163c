add_executable(navd-load load.c protocols.c)
target_compile_definitions(navd-load PRIVATE _GNU_SOURCE)

add_executable(navd-lookups lookups.c)
target_link_libraries(navd-lookups PRIVATE navd_client)

add_executable(navd-field field.c)
target_link_libraries(navd-field PRIVATE bench-support)
