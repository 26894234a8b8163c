// Transposes by swapping ever smaller off-diagonal blocks (Warren, Hacker's Delight, 7-3).
#include "base/bits.h"

ALWAYS_INLINE void swap_blocks(uint64_t rows[64], int size, uint64_t mask) {
    for (int base = 0; base < 64; base += 2 * size)
        for (int i = 0; i < size; i++) {
            uint64_t differing = (rows[base + i] >> size ^ rows[base + i + size]) & mask;
            rows[base + i] ^= differing << size;
            rows[base + i + size] ^= differing;
        }
}

void nav_transpose_blocks(uint64_t rows[64]) {
    swap_blocks(rows, 8, 0x00ff00ff00ff00ff);
    swap_blocks(rows, 4, 0x0f0f0f0f0f0f0f0f);
    swap_blocks(rows, 2, 0x3333333333333333);
    swap_blocks(rows, 1, 0x5555555555555555);
}

void nav_transpose_bits(uint64_t rows[64]) {
    swap_blocks(rows, 32, 0x00000000ffffffff);
    swap_blocks(rows, 16, 0x0000ffff0000ffff);
    nav_transpose_blocks(rows);
}
