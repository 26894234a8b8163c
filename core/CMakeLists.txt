file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "sweep/(avx.*|neon)\\.c$")
add_library(nav STATIC ${sources})
add_library(navd::nav ALIAS nav)
set_target_properties(nav PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(nav PRIVATE . PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(nav PUBLIC m)
target_compile_options(nav PRIVATE -fno-math-errno -fno-semantic-interposition -ftree-vectorize)

# Each SIMD kernel is compiled for its own instruction set, and chosen at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(nav PRIVATE -march=x86-64-v2)
    target_sources(nav PRIVATE sweep/avx2.c sweep/avx2_wide.c sweep/avx512.c sweep/avx512_wide.c)
    set_source_files_properties(sweep/avx2.c sweep/avx2_wide.c PROPERTIES COMPILE_OPTIONS -mavx2)
    set_source_files_properties(sweep/avx512.c sweep/avx512_wide.c PROPERTIES COMPILE_OPTIONS -mavx512f)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    target_sources(nav PRIVATE sweep/neon.c)
endif()

# The kernels with few lanes unroll into very long functions. Tracking their variables takes gcc long, and
# instrumenting them many minutes, so the sanitizers get them without forced inlining.
set(long_kernels sweep/scalar.c sweep/wide.c sweep/avx2_wide.c sweep/avx512_wide.c)
set_property(SOURCE ${long_kernels} APPEND PROPERTY COMPILE_OPTIONS -g1)
if(NAVD_SANITIZE)
    set_source_files_properties(${long_kernels} PROPERTIES
                                COMPILE_DEFINITIONS "ALWAYS_INLINE=static inline")
endif()
