# Generates the C messages (target navd_proto) and navd.binpb, the schema as a descriptor set.
find_package(PkgConfig REQUIRED)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(PROTOC protoc REQUIRED)
find_program(PROTOC_GEN_C protoc-gen-c REQUIRED)

set(schemas navd/v1/nav.proto navd/v1/recording.proto navd/v1/snapshot.proto navd/v1/store.proto
            navd/v1/stream.proto)

set(out ${CMAKE_CURRENT_BINARY_DIR})
set(rewrite ${PROJECT_SOURCE_DIR}/cmake/OptionalToOneof.cmake)
foreach(schema IN LISTS schemas)
    string(REGEX REPLACE "\\.proto$" ".pb-c" stem ${out}/${schema})
    list(APPEND generated ${stem}.c ${stem}.h)
    list(APPEND rewritten ${out}/${schema})
    add_custom_command(
        OUTPUT ${out}/${schema}
        COMMAND ${CMAKE_COMMAND} -DFROM=${CMAKE_CURRENT_SOURCE_DIR}/${schema} -DTO=${out}/${schema}
                -P ${rewrite}
        DEPENDS ${schema} ${rewrite})
endforeach()

add_custom_command(
    OUTPUT ${generated}
    COMMAND ${PROTOC} --plugin=${PROTOC_GEN_C} -I ${out} --c_out=${out} ${schemas}
    DEPENDS ${rewritten})
add_custom_command(
    OUTPUT ${PROJECT_BINARY_DIR}/navd.binpb
    COMMAND ${PROTOC} -I ${CMAKE_CURRENT_SOURCE_DIR} --include_source_info
            -o ${PROJECT_BINARY_DIR}/navd.binpb ${schemas}
    DEPENDS ${schemas})

add_library(navd_proto STATIC ${generated} ${PROJECT_BINARY_DIR}/navd.binpb)
target_include_directories(navd_proto SYSTEM PUBLIC ${out})
target_compile_options(navd_proto PRIVATE -w)
target_link_libraries(navd_proto PUBLIC PkgConfig::PROTOBUF_C)

# gRPC's standard services, for the daemon: their C messages (target navd_grpc_proto), and
# reflection.binpb, the files that reflection serves.
# Debian 13 has the schemas only in golang-google-grpc-dev.
find_path(GRPC_PROTO grpc/health/v1/health.proto REQUIRED PATH_SUFFIXES share/grpc-proto
          share/gocode/src/google.golang.org/grpc/debian/missing-sources/grpc/grpc-proto/master)
set(standard grpc/health/v1/health.proto grpc/reflection/v1/reflection.proto)
list(TRANSFORM standard REPLACE "(.*)\\.proto$" "${out}/\\1.pb-c.c" OUTPUT_VARIABLE standard_sources)
list(TRANSFORM standard_sources REPLACE "c$" "h" OUTPUT_VARIABLE standard_headers)
add_custom_command(
    OUTPUT ${standard_sources} ${standard_headers}
    COMMAND ${PROTOC} --plugin=${PROTOC_GEN_C} -I ${GRPC_PROTO} --c_out=${out} ${standard})
add_custom_command(
    OUTPUT ${PROJECT_BINARY_DIR}/reflection.binpb
    COMMAND ${PROTOC} -I ${CMAKE_CURRENT_SOURCE_DIR} -I ${GRPC_PROTO} --include_source_info
            --include_imports -o ${PROJECT_BINARY_DIR}/reflection.binpb navd/v1/nav.proto
            ${standard} grpc/reflection/v1alpha/reflection.proto
    DEPENDS ${schemas})

add_library(navd_grpc_proto STATIC ${standard_sources} ${PROJECT_BINARY_DIR}/reflection.binpb)
target_compile_options(navd_grpc_proto PRIVATE -w)
target_link_libraries(navd_grpc_proto PUBLIC navd_proto)
