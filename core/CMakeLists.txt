file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "sweep/(avx2|avx512|neon)\\.c$")
add_library(nav STATIC ${sources})
add_library(navd::nav ALIAS nav)
set_target_properties(nav PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(nav PRIVATE . PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(nav PUBLIC m)
target_compile_options(nav PRIVATE -fno-math-errno -fno-semantic-interposition -ftree-vectorize)

# Each SIMD kernel is compiled for its own instruction set, and chosen at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(nav PRIVATE -march=x86-64-v2)
    target_sources(nav PRIVATE sweep/avx2.c sweep/avx512.c)
    set_source_files_properties(sweep/avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
    set_source_files_properties(sweep/avx512.c PROPERTIES COMPILE_OPTIONS -mavx512f)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    target_sources(nav PRIVATE sweep/neon.c)
endif()

# The one-lane kernels unroll into very long functions. Tracking their variables takes gcc long, and
# instrumenting them many minutes, so the sanitizers get them without forced inlining.
set_source_files_properties(sweep/scalar.c sweep/wide.c PROPERTIES COMPILE_OPTIONS -g1)
if(NAVD_SANITIZE)
    set_source_files_properties(sweep/scalar.c sweep/wide.c PROPERTIES
                                COMPILE_DEFINITIONS "ALWAYS_INLINE=static inline")
endif()
