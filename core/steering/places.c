// The foremost agents get the front rank, in their order from left to right, and so on. Then pairs
// swap places while that lowers the sum of the squared distances, which is what keeps them from
// meeting on the way (Turpin, Michael and Kumar, 2014).
#include "steering/places.h"

#include "steering/walls.h"

#include <stdlib.h>

enum { SWAP_PASSES = 6, SWAP_TESTS = 1 << 18 }; // the most tests in one pass

static const float USUAL_WIDTH = 2.7f, LEAST_WIDTH = 2.2f; // of a place, in radii
static const float FURTHEST_SHIFT = 16;                    // cells
static const float POINT_WIDTH = 0.25f;

// Vectors are in the formation's frame: x to its right and y ahead.
typedef struct {
    agent *member;
    vec start, place;
    float width;
} seat;

nav_point nav_centre_of_agents(agent *const *members, size_t count) {
    nav_point sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = (nav_point){sum.x + members[i]->position.x, sum.y + members[i]->position.y};
    return (nav_point){sum.x / (double)count, sum.y / (double)count};
}

static int compare(float a, float b, const seat *first, const seat *second) {
    if (a != b) return a < b ? -1 : 1;
    return first->member->id < second->member->id ? -1 : 1;
}

static int front_first(const void *a, const void *b) {
    return compare(-((const seat *)a)->start.y, -((const seat *)b)->start.y, a, b);
}

static int left_first(const void *a, const void *b) {
    return compare(((const seat *)a)->start.x, ((const seat *)b)->start.x, a, b);
}

// Lays out one rank behind `front`, and returns its depth.
static float lay_rank(seat *rank, size_t count, float front) {
    float width = 0, depth = 0;
    qsort(rank, count, sizeof *rank, left_first);
    for (size_t i = 0; i < count; i++) {
        width += rank[i].width;
        depth = MAX(depth, rank[i].width);
    }
    float left = -width / 2;
    for (size_t i = 0; i < count; left += rank[i++].width)
        rank[i].place = (vec){left + rank[i].width / 2, front - depth / 2};
    return depth;
}

static void lay_ranks(seat *seats, size_t count, size_t files) {
    float front = 0, sum = 0;
    qsort(seats, count, sizeof *seats, front_first);
    for (size_t i = 0; i < count; i += files)
        front -= lay_rank(seats + i, MIN(files, count - i), front);
    for (size_t i = 0; i < count; i++) sum += seats[i].place.y;
    for (size_t i = 0; i < count; i++) seats[i].place.y -= sum / (float)count;
}

// Ranks as wide as the chords of a disc that has just the room for all.
static void lay_disc(seat *seats, size_t count) {
    float area = 0, sum = 0;
    qsort(seats, count, sizeof *seats, front_first);
    for (size_t i = 0; i < count; i++) area += seats[i].width * seats[i].width;
    float squared = area / (float)M_PI, front = sqrtf(squared);
    for (size_t first = 0, end = 0; first < count; first = end) {
        float middle = front - seats[first].width / 2, width = 0, filled = 0;
        float chord = 2 * sqrtf(MAX(squared - middle * middle, squared / 5));
        do {
            width += seats[end].width;
            filled += seats[end].width * seats[end].width;
        } while (++end < count && width + seats[end].width / 2 < chord);
        float depth = lay_rank(seats + first, end - first, front);
        for (size_t i = first; i < end; i++)
            sum += seats[i].place.y += (depth - filled / width) / 2;
        front -= filled / width;
    }
    for (size_t i = 0; i < count; i++) seats[i].place.y -= sum / (float)count;
}

static bool swap_places(seat *seats, size_t count) {
    bool has_swapped = false;
    size_t reach = SWAP_TESTS / count;
    for (seat *a = seats; a < seats + count; a++)
        for (seat *b = a + 1; b < seats + count && (size_t)(b - a) <= reach; b++) {
            if (a->width != b->width ||
                vec_dot(vec_sub(a->start, b->start), vec_sub(a->place, b->place)) >= 0)
                continue;
            vec held = a->place;
            a->place = b->place;
            b->place = held;
            has_swapped = true;
        }
    return has_swapped;
}

static float width_of(const agent *member, nav_formation shape, float spacing) {
    float radius = (float)member->radius;
    if (shape == NAV_FORMATION_NONE) return LEAST_WIDTH * (float)wall_radius(member);
    return spacing > 0 ? MAX(spacing, LEAST_WIDTH * radius)
                       : MAX(USUAL_WIDTH * radius, POINT_WIDTH);
}

bool nav_assign_places(arena *scratch, agent **members, size_t count, nav_formation shape,
                       vec facing, float spacing) {
    nav_point centre = nav_centre_of_agents(members, count);
    for (size_t i = 0; i < count; i++)
        members[i]->offset = vec_between(centre, members[i]->position);
    if (shape == NAV_FORMATION_KEEP) return true;
    seat *seats = arena_take(scratch, count * sizeof *seats);
    if (!seats) return false;
    for (size_t i = 0; i < count; i++) {
        vec start = {vec_cross(facing, members[i]->offset), vec_dot(facing, members[i]->offset)};
        seats[i] = (seat){members[i], start, {0, 0}, width_of(members[i], shape, spacing)};
    }
    if (shape == NAV_FORMATION_NONE)
        lay_disc(seats, count);
    else
        lay_ranks(seats, count,
                  shape == NAV_FORMATION_LINE ? count : (size_t)ceil(sqrt((double)count)));
    for (int pass = 0; pass < SWAP_PASSES && swap_places(seats, count); pass++) continue;
    for (const seat *each = seats; each < seats + count; each++)
        each->member->offset =
            vec_add(vec_scale(vec_right(facing), each->place.x), vec_scale(facing, each->place.y));
    return true;
}

static size_t count_blocked(map_reader *reader, nav_point centre, const vec *offsets,
                            size_t count) {
    size_t blocked = 0;
    for (size_t i = 0; i < count; i++)
        blocked += read_cost(reader, cell_holding(point_plus(centre, offsets[i], 1.1f))) == 0;
    return blocked;
}

nav_point nav_roomiest_centre(map_reader *reader, double radius, nav_point centre,
                              const vec *offsets, size_t count) {
    enum { RINGS = 6 };
    // A shift of about half its width takes a box clear of a wall. A long line moves less.
    float furthest = 0;
    for (size_t i = 0; i < count; i++) furthest = MAX(furthest, vec_length(offsets[i]));
    furthest = MIN(furthest, FURTHEST_SHIFT);
    size_t least = count_blocked(reader, centre, offsets, count);
    nav_point best = centre;
    for (int ring = 1; ring <= RINGS; ring++)
        for (int direction = 0; direction < DIRECTIONS && least > count / 16; direction++) {
            vec way = vec_unit((vec){(float)DX[direction], (float)DY[direction]});
            nav_point point = point_plus(centre, way, furthest * (float)ring / RINGS);
            size_t blocked = count_blocked(reader, point, offsets, count);
            if (blocked >= least || !disc_passes(reader, radius, centre, point)) continue;
            least = blocked;
            best = point;
        }
    return best;
}
