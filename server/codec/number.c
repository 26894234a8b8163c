// Fractions are printed by the free-format method of Steele and White ("How to Print
// Floating-Point Numbers Accurately", 1990): emit digits until they single out the value from its
// two neighbours. For the magnitudes that maps have, its exact arithmetic fits in 128 bits.
#include "codec/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_NUMBER_SIZE = 48 };

typedef unsigned __int128 uint128;

static char *print_unsigned(char *at, uint64_t value) {
    size_t digits = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10) digits++;
    for (size_t i = digits; i-- > 0; value /= 10) at[i] = (char)('0' + value % 10);
    return at + digits;
}

// Prints the digits after the point of a value with a significand of `precision` bits.
static char *print_fraction(char *at, double value, int precision) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t stored = bits & ((1ULL << 52) - 1);
    uint64_t significand = (stored | 1ULL << 52) >> (DBL_MANT_DIG - precision);

    // In quarters of the last place: half the way to the next value up, and to the next down.
    int shift = 1023 + precision - 1 - (int)(bits >> 52) + 2;
    uint128 one = (uint128)1 << shift, rest = ((uint128)significand << 2) & (one - 1);
    uint128 above = 2, below = stored ? 2 : 1;
    for (;;) {
        rest *= 10, above *= 10, below *= 10;
        char digit = (char)('0' + (rest >> shift));
        rest &= one - 1;
        bool may_stop = rest < below;
        bool may_round_up = rest + above > one;
        if (may_round_up && (!may_stop || rest * 2 > one)) digit++;
        *at++ = digit;
        if (may_stop || may_round_up) return at;
    }
}

static char *print_real(char *at, double value, int precision) {
    if (signbit(value)) *at++ = '-';
    value = fabs(value);
    if (value >= 1e15 || (value < 1e-7 && value != 0))
        return at +
               snprintf(at, MAX_NUMBER_SIZE - 1, "%.*g", precision == DBL_MANT_DIG ? 17 : 9, value);
    uint64_t whole = (uint64_t)value;
    at = print_unsigned(at, whole);
    if ((double)whole == value) return at;
    *at++ = '.';
    return print_fraction(at, value, precision);
}

void write_unsigned(buffer *out, uint64_t value) {
    char *at = buffer_reserve(out, MAX_NUMBER_SIZE);
    if (at) out->size += (size_t)(print_unsigned(at, value) - at);
}

void write_signed(buffer *out, int64_t value) {
    if (value < 0) buffer_append_char(out, '-');
    write_unsigned(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void write_double(buffer *out, double value) {
    char *at = buffer_reserve(out, MAX_NUMBER_SIZE);
    if (at) out->size += (size_t)(print_real(at, value, DBL_MANT_DIG) - at);
}

void write_float(buffer *out, float value) {
    char *at = buffer_reserve(out, MAX_NUMBER_SIZE);
    if (at) out->size += (size_t)(print_real(at, value, FLT_MANT_DIG) - at);
}

bool read_double(text t, double *value) {
    char copy[64], *end;
    if (!t.size || t.size >= sizeof copy) return false;
    memcpy(copy, t.data, t.size);
    copy[t.size] = '\0';
    // strtod alone would also take spaces, hexadecimal, "nan" and "inf".
    if (strspn(copy, "0123456789+-.eE") != t.size) return false;
    *value = strtod(copy, &end);
    return !*end && isfinite(*value);
}
