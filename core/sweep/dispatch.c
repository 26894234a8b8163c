// Picks the tile kernel for the CPU at run time.
#include "sweep/sweep.h"

extern const sweep_kernel nav_scalar_kernel, nav_wide_kernel, nav_avx2_kernel, nav_avx2_wide_kernel,
    nav_avx512_kernel, nav_avx512_wide_kernel, nav_neon_kernel;

// NULL if this CPU cannot run it.
static const sweep_kernel *kernel_of(nav_simd level) {
#if defined(__x86_64__)
    if (level == NAV_SIMD_AVX2 && __builtin_cpu_supports("avx2")) return &nav_avx2_kernel;
    if (level == NAV_SIMD_AVX512 && __builtin_cpu_supports("avx512f")) return &nav_avx512_kernel;
#elif defined(__aarch64__)
    if (level == NAV_SIMD_NEON) return &nav_neon_kernel;
#endif
    return level == NAV_SIMD_SCALAR ? &nav_scalar_kernel : NULL;
}

const sweep_kernel *nav_sweep_kernel(nav_simd level, bool wide) {
#if defined(__x86_64__)
    if (wide && level == NAV_SIMD_AVX2) return &nav_avx2_wide_kernel;
    if (wide && level == NAV_SIMD_AVX512) return &nav_avx512_wide_kernel;
#endif
    return wide ? &nav_wide_kernel : kernel_of(level);
}

bool nav_simd_supported(nav_simd level) {
    return level == NAV_SIMD_AUTO || kernel_of(level);
}

nav_simd nav_simd_best(void) {
    nav_simd level = NAV_SIMD_NEON;
    while (!kernel_of(level)) level--;
    return level;
}

const char *nav_simd_name(nav_simd level) {
    static const char *const names[] = {"auto", "scalar", "avx2", "avx512", "neon"};
    return level <= NAV_SIMD_NEON ? names[level] : "unknown";
}
