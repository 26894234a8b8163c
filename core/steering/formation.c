#include "steering/formation.h"

#include "moves/floor_cast.h"
#include "steering/lanes.h"
#include "steering/walls.h"

enum { SWAP_TRIES = 8 }; // for each member and substep

static const float CLOSE_SECONDS = 0.7f; // in which a member means to close the gap to its place
static const float LEFT_BEHIND = 3;      // seconds without progress, after which none waits for it
static const float SLOWEST = 0.25f, CATCH_UP = 1.5f; // as shares of the pace
static const float SQUEEZED_SHARE = 0.1f; // with more of its places blocked, it waits for nobody
static const float WIDEST_OPENING = 1;
static const float LONGEST_HALT = 15; // seconds that open ranks may take at the end of the route
static const float WIDEST_BERTH = 32;

static nav_point place_of(const formation *group, const agent *member) {
    return point_plus(group->anchor, member->offset, 1 + group->opening);
}

// How far a member is behind its place.
static float lag_of(const formation *group, const agent *member) {
    vec gap = vec_between(member->position, place_of(group, member));
    if (has_flag(member, AGENT_IN_RANKS))
        return vec_dot(gap, group->heading) + fabsf(vec_cross(gap, group->heading)) / 2;
    float lead = has_flag(member, AGENT_LAST_LEG) ? 0 : vec_dot(member->offset, group->heading);
    float lag = remaining_way(member) + lead - group->remaining;
    return MIN(MAX(lag, -vec_length(gap)), 2 * vec_length(gap));
}

// Whether other members keep one from its place.
static bool is_hindered(const formation *group, const agent *member) {
    return has_flag(member, AGENT_IN_RANKS) &&
           !is_near(member, place_of(group, member), 2 * member->radius) &&
           vec_length(vec_sub(member->velocity, member->preferred)) >
               0.4f * MAX(group->speed, vec_length(member->preferred));
}

void nav_formation_tally(formation *group, const agent *member) {
    formation_tally *tally = &group->tally;
    vec offset = member->offset;
    if (!tally->count++)
        *tally = (formation_tally){.count = 1,
                                   .leader = member,
                                   .pace = INFINITY,
                                   .accel = INFINITY,
                                   .least_lag = INFINITY};
    if (vec_length(offset) < vec_length(tally->leader->offset)) tally->leader = member;
    tally->radius = MAX(tally->radius, wall_radius(member));
    tally->sum = (nav_point){tally->sum.x + member->position.x - offset.x,
                             tally->sum.y + member->position.y - offset.y};
    tally->low = (vec){MIN(tally->low.x, offset.x), MIN(tally->low.y, offset.y)};
    tally->high = (vec){MAX(tally->high.x, offset.x), MAX(tally->high.y, offset.y)};
    if (is_fixed(member)) return;
    tally->pace = MIN(tally->pace, member->max_speed);
    tally->accel = MIN(tally->accel, member->max_accel);
    tally->squeezed += has_flag(member, AGENT_SQUEEZED);
    if (!group->track || member->state != WALK_GOING || !has_flag(member, AGENT_HAS_CORNER)) return;
    float lag = lag_of(group, member);
    tally->hindered += is_hindered(group, member);
    tally->least_lag = MIN(tally->least_lag, lag);
    if (member->stall_time >= LEFT_BEHIND) return;
    tally->most_lag = MAX(tally->most_lag, lag);
    tally->awaited += lag > 1 && !has_flag(member, AGENT_SQUEEZED);
    tally->lagging += lag > member->max_speed / 2;
}

static void try_swap(agent *a, agent *b) {
    vec places = vec_sub(a->offset, b->offset);
    if (vec_dot(vec_between(b->position, a->position), places) > -0.1f * vec_dot(places, places) ||
        a->radius != b->radius || a->profile != b->profile || is_resting(a) || is_resting(b))
        return;
    agent held = *a;
    a->offset = b->offset;
    a->goal = b->goal;
    a->goal_height = b->goal_height;
    b->goal_height = held.goal_height;
    b->offset = held.offset;
    b->goal = held.goal;
    set_flag(a, AGENT_SWAPPED, true);
    set_flag(b, AGENT_SWAPPED, true);
}

void nav_formation_swap_places(formation *group, uint64_t turn) {
    size_t count = group->tally.count;
    for (uint64_t k = 0; count > 1 && k < SWAP_TRIES; k++) {
        size_t apart = 1 + (turn * SWAP_TRIES + k) % (count / 2);
        for (size_t i = 0, j = apart; i < count; i++, j = j + 1 < count ? j + 1 : 0)
            try_swap(group->members[i], group->members[j]);
    }
}

// The track

static bool has_links(const corridor *route) {
    for (size_t i = 0; i < route->count; i++)
        if (route->waypoints[i].is_linked) return true;
    return false;
}

// Where the centre passes a corner: far enough out for the inner flank, or else midway in the gap.
static nav_point widened(map_reader *reader, const formation *group, size_t at) {
    const corridor *route = group->route;
    nav_point corner = route->waypoints[at].point;
    int side = nav_corridor_turn(route, at);
    if (!side) return corner;
    vec inward = corridor_heading(route, at), onward = corridor_heading(route, at + 1);
    vec in = vec_scale(vec_right(vec_unit(vec_add(inward, onward))), (float)side);
    vec low = group->tally.low, high = group->tally.high;
    float flank = MAX(in.x * low.x, in.x * high.x) + MAX(in.y * low.y, in.y * high.y) + 0.25f;
    float room = nav_corner_room(reader, group->radius, corner, inward, onward, side,
                                 2 * MIN(flank, WIDEST_BERTH));
    return point_plus(corner, in, -room / 2);
}

static corridor *make_track(const formation *group, const nav_grid *grid) {
    corridor *track = nav_corridor_create(grid->memory, group->route->count);
    if (!track) return NULL;
    map_reader reader;
    for (size_t i = 0; i < track->count; i++) {
        reader_open_floor(&reader, grid_map(grid, group->profile),
                          group->route->waypoints[i].floor);
        track->waypoints[i] = (corridor_point){.point = widened(&reader, group, i)};
    }
    double count = (double)group->tally.count;
    track->waypoints->point = (nav_point){group->tally.sum.x / count, group->tally.sum.y / count};
    nav_corridor_measure(track);
    return track;
}

bool nav_formation_set_route(formation *group, const nav_grid *grid, const corridor *route) {
    release(group->route);
    release(group->track);
    group->route = route;
    group->track = NULL;
    group->has_new_route = true;
    group->leg = 1;
    group->covered = 0;
    return !route || has_links(route) || (group->track = make_track(group, grid));
}

// The anchor

static float leg_length(const corridor *path, uint32_t leg) {
    return path->waypoints[leg - 1].remaining - path->waypoints[leg].remaining;
}

static void move_along(const corridor *track, uint32_t *leg, float *covered, float distance) {
    *covered += distance;
    for (; *leg + 1 < track->count && *covered >= leg_length(track, *leg); ++*leg)
        *covered -= leg_length(track, *leg);
    *covered = MIN(*covered, leg_length(track, *leg));
}

static nav_point point_on(const corridor *path, uint32_t leg, float share) {
    return point_between(path->waypoints[leg - 1].point, path->waypoints[leg].point, share);
}

static float share_of(const corridor *track, uint32_t leg, float covered) {
    return covered < leg_length(track, leg) ? covered / leg_length(track, leg) : 1;
}

static nav_point track_ahead(const formation *group, float distance) {
    uint32_t leg = group->leg;
    float covered = group->covered;
    move_along(group->track, &leg, &covered, distance);
    return point_on(group->track, leg, share_of(group->track, leg, covered));
}

void nav_formation_locate(formation *group, const floor_layout *floors) {
    if (!group->track) return;
    float share = share_of(group->track, group->leg, group->covered);
    group->anchor = point_on(group->track, group->leg, share);
    group->guide = point_on(group->route, group->leg, share);
    const corridor_point *passed = &group->route->waypoints[group->leg - 1];
    group->guide_floor = nav_floor_after(floors, passed->floor, passed->point, group->guide);
    group->heading = vec_unit(vec_between(group->anchor, track_ahead(group, 2)));
    if (vec_is_zero(group->heading)) group->heading = (vec){1, 0};
    group->remaining = group->route->waypoints[group->leg].remaining +
                       (1 - share) * leg_length(group->route, group->leg);
}

static bool is_at_end(const formation *group) {
    // While members are on their way, those in place stay ready to swap or make room.
    if (group->tally.awaited &&
        group->halt_time < (group->may_swap ? LONGEST_HALT / 3 : LONGEST_HALT))
        return false;
    return group->leg + 1 == group->track->count && group->opening == 0 &&
           leg_length(group->track, group->leg) - group->covered <=
               group->speed * (0.1f + group->speed / group->tally.accel);
}

// While there is room to form up it slows down, the more the more members lag. It never leaves the
// first behind.
static float share_of_pace(const formation_tally *tally) {
    float lag = tally->most_lag / tally->pace, lead = tally->least_lag / tally->pace;
    bool is_squeezed = (float)tally->squeezed > SQUEEZED_SHARE * (float)tally->count;
    float slowest = MAX(0.8f - 1.5f * (float)tally->lagging / (float)tally->count, SLOWEST);
    float share = is_squeezed ? 1 : MAX(1.2f - lag, slowest);
    return MAX(MIN(MIN(share, lead < INFINITY ? 2 - lead : 1), 1.0f), 0.0f);
}

// Members that cannot swap places must pass each other, so the ranks open for a while.
static void open_ranks(formation *group, float seconds) {
    const formation_tally *tally = &group->tally;
    bool has_halted = group->remaining == 0;
    if (has_halted)
        group->halt_time =
            MIN(group->halt_time + (tally->hindered ? seconds : seconds / 4), LONGEST_HALT);
    bool opens = !group->may_swap &&
                 tally->hindered > (group->opening > 0 ? 0 : tally->count / 20) &&
                 group->halt_time < LONGEST_HALT;
    float rate = tally->pace / (vec_length(vec_sub(tally->high, tally->low)) + 1e-6f);
    group->opening += (opens ? 2.0f : -1.0f) * rate * seconds;
    group->opening = MIN(MAX(group->opening, 0.0f), WIDEST_OPENING);
}

void nav_formation_advance(formation *group, const floor_layout *floors, float seconds) {
    const formation_tally *tally = &group->tally;
    group->pace = tally->pace;
    if (!group->track || !tally->count || tally->pace == INFINITY) return;
    float change = tally->pace * share_of_pace(tally) - group->speed;
    float most = MIN(tally->accel / 2, 3 * tally->pace) * seconds;
    group->speed += MIN(MAX(change, -most), most);
    if (group->remaining == 0) group->speed = 0;
    open_ranks(group, seconds);
    move_along(group->track, &group->leg, &group->covered, group->speed * seconds);
    nav_formation_locate(group, floors);
}

// The members

// Whether no more than a rock parts a place from the route.
static bool is_beside(map_reader *reader, nav_point guide, nav_point place) {
    const double thin = 1.0 / 1024;
    if (disc_passes(reader, thin, guide, place)) return true;
    vec across = vec_right(vec_between(guide, place));
    for (int i = 0; i < 4; i++) {
        float swing = (i % 2 ? 1.0f : -1.0f) * (i < 2 ? 1.5f : 4);
        nav_point via = point_plus(point_between(guide, place, 0.5), vec_unit(across), swing);
        if (disc_passes(reader, thin, guide, via) && disc_passes(reader, thin, via, place))
            return true;
    }
    return false;
}

// `reader` if it is open on that floor, and otherwise `spare`.
static map_reader *reader_on(map_reader *reader, int floor, map_reader *spare) {
    if (reader->floor == floor) return reader;
    reader_open_floor(spare, reader->map, floor);
    return spare;
}

nav_point nav_formation_final_place(const profile_map *map, const formation *group,
                                    const agent *member) {
    nav_point centre = corridor_end(group->route), place = point_plus(centre, member->offset, 1);
    if (member->profile != group->profile) return place;
    map_reader reader, spare;
    reader_open_floor(&reader, map, corridor_last(group->route)->floor);
    int floor = nav_floor_after(map->floors, reader.floor, centre, place);
    if (nav_push_out(reader_on(&reader, floor, &spare), wall_radius(member), &place) &&
        is_beside(&reader, centre, place))
        return place;
    grid_body body = disc_of(wall_radius(member));
    double share =
        nav_cast_from_floor(reader_on(&reader, 0, &spare), &body, reader.floor, centre, place);
    return point_between(centre, place, MIN(share, 1.0) * 0.99);
}

static bool can_walk_to(map_reader *reader, double radius, const agent *member, nav_point point,
                        int floor) {
    return nav_is_shortcut(reader, radius, member->position, point) &&
           nav_leads_to_floor(reader, member->position, point, floor);
}

// A member that is far out on a flank looks further ahead, since it has further to come in.
void nav_formation_check_place(map_reader *reader, const formation *group, agent *member) {
    bool was_in_ranks = has_flag(member, AGENT_IN_RANKS);
    set_flag(member, AGENT_IN_RANKS | AGENT_SQUEEZED, false);
    if (group->track && is_at_end(group) && member->path &&
        (was_in_ranks || can_walk_to(reader, wall_radius(member), member, member->goal,
                                     corridor_last(member->path)->floor)) &&
        !has_flag(member, AGENT_DETOURING))
        nav_agent_start_walk(member, NULL, 0);
    if (!group->track || is_at_end(group)) return;
    float look =
        (was_in_ranks ? 2.0f : 5.0f) + 1.2f * fabsf(vec_cross(group->heading, member->offset));
    nav_point place = place_of(group, member);
    nav_point ahead = point_plus(track_ahead(group, look), member->offset, 1 + group->opening);
    double radius = wall_radius(member) * 0.8;
    int floor = nav_floor_after(reader->map->floors, group->guide_floor, group->guide, place);
    map_reader spare;
    if (fabsf(member->veer) > 0.1f ||
        !nav_is_shortcut(reader_on(reader, floor, &spare), radius, place, ahead) ||
        !is_beside(reader_on(reader, group->guide_floor, &spare), group->guide, place))
        set_flag(member, AGENT_SQUEEZED, true);
    else if (member->stall_time < 1 && !has_flag(member, AGENT_DETOURING))
        set_flag(member, AGENT_IN_RANKS, can_walk_to(reader, radius, member, place, floor));
    if (was_in_ranks && !has_flag(member, AGENT_IN_RANKS))
        set_flag(member, AGENT_HAS_CORNER, false);
}

// One that is ahead of its place lets the formation come up, and does not turn back.
vec nav_formation_velocity(const formation *group, const agent *member, float most) {
    vec gap = vec_scale(vec_between(member->position, place_of(group, member)), 1 / CLOSE_SECONDS);
    float along = MAX(group->speed + vec_dot(gap, group->heading), 0.3f * group->speed);
    if (group->opening > 0 || group->remaining == 0)
        along = group->speed + vec_dot(gap, group->heading);
    vec velocity = vec_add(vec_scale(group->heading, along),
                           vec_scale(vec_right(group->heading), vec_cross(group->heading, gap)));
    return vec_limit(velocity, MIN(most, CATCH_UP * group->pace));
}

float nav_formation_speed(const formation *group, const agent *member) {
    if (!group->track || group->pace == INFINITY) return group->pace;
    float lag = lag_of(group, member) / group->pace;
    return group->pace * (lag > 0 ? MIN(1 + lag / 2, CATCH_UP) : MAX(1 + lag / 20, 0.8f));
}
