#include "bake/choose.h"

#include "sweep/sweep.h"

enum { PARTNERS = 16 };

// The cells lie in reading order, so an odd stride pairs near ones as well as far ones.
static int offset_of(int partner) {
    return 1 + partner * 15;
}

// Returns the sum of the bounds if the candidate is added, and adds it if `keep` is set.
static uint32_t add_candidate(uint16_t bounds[PARTNERS][SAMPLES], const uint16_t own[SAMPLES],
                              bool two_way, bool keep) {
    uint16_t twice[2 * SAMPLES], raised[SAMPLES];
    memcpy(twice, own, sizeof raised);
    memcpy(twice + SAMPLES, own, sizeof raised);
    uint32_t sum = 0;
    for (int partner = 0; partner < PARTNERS; partner++) {
        const uint16_t *other = twice + offset_of(partner);
        for (int i = 0; i < SAMPLES; i++) {
            uint16_t far = (uint16_t)(two_way ? MAX(own[i], other[i]) : own[i]);
            uint16_t gap = (uint16_t)(far - MIN(own[i], other[i]));
            sum += raised[i] = (uint16_t)MAX(bounds[partner][i], gap);
        }
        if (keep) memcpy(bounds[partner], raised, sizeof raised);
    }
    return sum;
}

void nav_choose_landmarks(const sample *taken, int shift, bool two_way, int chosen[LANDMARKS]) {
    uint16_t bounds[PARTNERS][SAMPLES];
    for (int partner = 0; partner < PARTNERS; partner++)
        for (int i = 0; i < SAMPLES; i++) {
            box other = box_of_cell(taken->cells[(i + offset_of(partner)) % SAMPLES]);
            int64_t octile = octile_to_box(other, taken->cells[i], SWEEP_STRAIGHT, SWEEP_DIAGONAL);
            bounds[partner][i] = (uint16_t)MIN(octile >> shift, (int64_t)UINT16_MAX);
        }
    uint64_t left = bit_span(0, CANDIDATES);
    for (int k = 0; k < LANDMARKS; k++) {
        int64_t most = -1;
        for (uint64_t untried = left; untried;) {
            int candidate = take_bit(&untried);
            uint32_t sum = add_candidate(bounds, taken->bearings[candidate], two_way, false);
            if (sum > most) chosen[k] = candidate;
            most = MAX(most, (int64_t)sum);
        }
        add_candidate(bounds, taken->bearings[chosen[k]], two_way, true);
        left &= ~bit(chosen[k]);
    }
}
