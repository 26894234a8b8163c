# Without libFuzzer the targets are still compiled, so that they are checked and linted.
foreach(name calls codec frames grpc http import snapshot websocket)
    if(NAVD_SANITIZE MATCHES "fuzzer")
        add_executable(fuzz-${name} ${name}.c)
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz-${name} OBJECT ${name}.c)
    endif()
    target_link_libraries(fuzz-${name} PRIVATE navd_rig)
    list(APPEND fuzzers fuzz-${name})
endforeach()

# clang takes minutes to instrument the unrolled kernels, so they get ASan alone. The asan preset
# runs them under UBSan.
if(NAVD_SANITIZE MATCHES "fuzzer")
    file(GLOB kernels ${PROJECT_SOURCE_DIR}/core/sweep/*.c)
    list(FILTER kernels INCLUDE REGEX "/(avx2|avx512|neon)\\.c$")
    set_property(SOURCE ${kernels} TARGET_DIRECTORY nav APPEND PROPERTY COMPILE_OPTIONS
                 -fno-sanitize=undefined,fuzzer-no-link -mllvm
                 -asan-instrumentation-with-call-threshold=0)
endif()

add_custom_target(fuzzers)
add_dependencies(fuzzers ${fuzzers})
