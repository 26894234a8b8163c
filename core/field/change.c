#include "field/change.h"

#include "nav/floors.h"

// The floors that own what one floor has copies of, within a flat area.
static uint64_t homes_of_copies(const floor_layout *floors, int floor, box area, int64_t *work) {
    area = stored_box(floors, floor, area);
    box chunks = chunks_of(area);
    uint64_t found = 0;
    for (size_t i = 0; i < box_area(chunks); i++, *work += 5) {
        const home_block *block = homes_in(floors, box_cell(chunks, i));
        box chunk = box_of_chunk(box_cell(chunks, i)), part = box_overlap(area, chunk);
        uint64_t cols = bit_span(part.x0 - chunk.x0, part.x1 - chunk.x0);
        for (int y = part.y0 - chunk.y0; block && y < part.y1 - chunk.y0; y++)
            for (uint64_t left = block->copies[y] & cols; left; ++*work)
                found |= floor_bit(block->homes[y * CHUNK + take_bit(&left)]);
    }
    return found;
}

int64_t nav_spread_change(changed_area *changed, const floor_layout *floors) {
    if (!floors || changed->floors == UINT64_MAX) return 0;
    box area = box_overlap(changed->area, floors->bounds);
    if (box_is_empty(area)) return 0;
    uint64_t homes[NAV_MAX_FLOORS], owners = changed->floors;
    int64_t work = 0;
    for (int floor = 0; floor < floors->count; floor++) {
        homes[floor] = homes_of_copies(floors, floor, area, &work);
        if (changed->floors & floor_bit(floor)) owners |= homes[floor];
    }
    changed->floors = owners;
    for (int floor = 0; floor < floors->count; floor++)
        if (homes[floor] & owners) changed->floors |= floor_bit(floor);
    return work;
}
