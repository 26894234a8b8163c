#include "codec/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static char *write_group(char *at, const uint8_t bytes[3]) {
    uint32_t group = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
    for (int shift = 18; shift >= 0; shift -= 6) *at++ = alphabet[group >> shift & 63];
    return at;
}

void base64_write(buffer *out, const uint8_t *data, size_t size) {
    size_t written = (size + 2) / 3 * 4, left = size % 3;
    char *at = buffer_reserve(out, written);
    if (!at) return;
    out->size += written;
    for (size_t i = 0; i < size - left; i += 3) at = write_group(at, data + i);
    if (!left) return;
    uint8_t last[3] = {0};
    memcpy(last, data + size - left, left);
    write_group(at, last);
    memset(at + left + 1, '=', 3 - left);
}

static int digit_value(char c) {
    if (c >= 'A' && c <= 'Z') return c - 'A';
    if (c >= 'a' && c <= 'z') return c - 'a' + 26;
    if (c >= '0' && c <= '9') return c - '0' + 52;
    if (c == '+' || c == '-') return 62;
    return c == '/' || c == '_' ? 63 : -1;
}

bool base64_read_in_place(char *data, size_t *size) {
    size_t digits = *size, written = 0;
    for (int i = 0; i < 2 && digits && *size % 4 == 0 && data[digits - 1] == '='; i++) digits--;
    if (digits % 4 == 1) return false;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < digits; i++) {
        int value = digit_value(data[i]);
        if (value < 0) return false;
        bits = bits << 6 | (uint32_t)value;
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        data[written++] = (char)(bits >> bit_count);
    }
    *size = written;
    return true;
}
