// The tile kernel for NEON: a row is four registers.
#include "sweep/sweep.h"

#include <arm_neon.h>
#include <string.h>

typedef uint32_t lane;
typedef uint32x4_t vector;
enum { VECTOR_LANES = 4 };
#define UNROLL_PASS

ALWAYS_INLINE vector vector_min(vector a, vector b) {
    return vminq_u32(a, b);
}

ALWAYS_INLINE unsigned vector_less(vector a, vector b) {
    return vaddvq_u32(vcltq_u32(a, b) & (vector){1, 2, 4, 8});
}

ALWAYS_INLINE vector vector_mask(vector a, unsigned bits) {
    return vbslq_u32(vtstq_u32(vdupq_n_u32(bits), (vector){1, 2, 4, 8}), a,
                     vdupq_n_u32(0x80000000));
}

ALWAYS_INLINE vector vector_min_where(vector a, vector b, unsigned bits) {
    return vector_min(a, vector_mask(b, bits));
}

ALWAYS_INLINE vector vector_where_equal(vector a, vector b, vector yes, vector no) {
    return vbslq_u32(vceqq_u32(a, b), yes, no);
}

ALWAYS_INLINE vector vector_later(vector a, vector b) {
    return vextq_u32(a, b, 1);
}

ALWAYS_INLINE vector vector_earlier(vector a, vector b) {
    return vextq_u32(a, b, 3);
}

ALWAYS_INLINE lane vector_least(vector a) {
    return vminvq_u32(a);
}

ALWAYS_INLINE vector vector_of_shorts(const uint16_t *shorts) {
    return vmovl_u16(vld1_u16(shorts));
}

ALWAYS_INLINE vector vector_of_floats(const float *floats) {
    return vreinterpretq_u32_f32(vld1q_f32(floats));
}

ALWAYS_INLINE vector vector_of_bytes(const uint8_t *bytes) {
    uint32_t four;
    memcpy(&four, bytes, sizeof four);
    return vreinterpretq_u32_f32(
        vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four))))));
}

ALWAYS_INLINE vector vector_weigh(vector costs, float scale) {
    return vcvtnq_u32_f32(vmulq_n_f32(vreinterpretq_f32_u32(costs), scale));
}

ALWAYS_INLINE vector vector_climb(vector from, vector to) {
    float32x4_t climb = vreinterpretq_f32_u32(to) - vreinterpretq_f32_u32(from);
    return vreinterpretq_u32_f32(climb) & vcgtzq_f32(climb);
}

ALWAYS_INLINE void vectors_transpose(vector vectors[VECTOR_LANES]) {
    uint32x4x2_t even = vzipq_u32(vectors[0], vectors[2]), odd = vzipq_u32(vectors[1], vectors[3]);
    vectors[0] = vzip1q_u32(even.val[0], odd.val[0]);
    vectors[1] = vzip2q_u32(even.val[0], odd.val[0]);
    vectors[2] = vzip1q_u32(even.val[1], odd.val[1]);
    vectors[3] = vzip2q_u32(even.val[1], odd.val[1]);
}

#define KERNEL nav_neon_kernel
#include "sweep/kernel.h"
