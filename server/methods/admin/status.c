// What the daemon says about itself.
#include "methods/handlers.h"

void check_health(call *c) {
    ((Navd__V1__CheckHealthResponse *)c->reply)->ok = true;
}

// Memory that nothing is using must not keep the daemon unready, since only a request for more
// would drop it.
static bool has_memory_for_room(service *s) {
    if (reserve_has_room(s, USE_NEW_RESOURCE)) return true;
    service_drop_unused(s);
    return reserve_has_room(s, USE_NEW_RESOURCE);
}

void check_ready(call *c) {
    service *s = c->service;
    if (s->world.counts[RESOURCE_GRID] >= s->settings->max_grids)
        fail(&c->error, CODE_UNAVAILABLE, "there are as many grids as allowed (see --max-grids)");
    else if (!has_memory_for_room(s))
        fail(&c->error, CODE_UNAVAILABLE, "there is no memory for a new grid (see --max-memory)");
    else
        ((Navd__V1__CheckReadyResponse *)c->reply)->ok = true;
}

static bool list_simd_levels(arena *a, Navd__V1__Info *info) {
    info->simd_levels = arena_array(a, NAV_SIMD_NEON, sizeof *info->simd_levels);
    for (nav_simd level = NAV_SIMD_SCALAR; info->simd_levels && level <= NAV_SIMD_NEON; level++)
        if (nav_simd_supported(level))
            info->simd_levels[info->n_simd_levels++] = (char *)nav_simd_name(level);
    return info->simd_levels != NULL;
}

static char *flag_in_camel_case(arena *a, const char *flag) {
    char *name = arena_allocate(a, strlen(flag) + 1), *at = name;
    if (!name) return NULL;
    for (; *flag; flag++) *at++ = *flag == '-' ? ascii_upper(*++flag) : *flag;
    *at = '\0';
    return name;
}

static bool list_limits(arena *a, const settings *options, Navd__V1__Info *info) {
    info->limits = message_create_list(a, &navd__v1__info__limits_entry__descriptor, setting_count);
    if (!info->limits) return false;
    for (const setting *row = setting_table; row < setting_table + setting_count; row++) {
        if (!text_skip(&(text){row->name, strlen(row->name)}, "max-")) continue;
        Navd__V1__Info__LimitsEntry *limit = info->limits[info->n_limits++];
        limit->value = setting_number(options, row);
        if (!(limit->key = flag_in_camel_case(a, row->name))) return false;
    }
    return true;
}

void get_info(call *c) {
    const service *s = c->service;
    Navd__V1__Info *info = c->reply;
    info->version = NAVD_VERSION;
    info->simd = (char *)nav_simd_name(s->searches.simd);
    info->workers = (uint32_t)s->pool.worker_count;
    info->grids = (uint32_t)s->world.counts[RESOURCE_GRID];
    info->bytes = nav_memory_used(s->memory);
    if (!list_simd_levels(&c->arena, info) || !list_limits(&c->arena, s->settings, info))
        fail_memory(&c->error);
}
