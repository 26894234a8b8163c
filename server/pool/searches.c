#include "pool/searches.h"

// Enough for whole-map searches on the largest game maps to run without allocating.
enum { MOST_BYTES_KEPT = 32 << 20 };

void search_pool_init(search_pool *p, nav_memory *memory, nav_simd simd, size_t worker_count,
                      size_t memory_limit) {
    *p = (search_pool){.memory = memory,
                       .simd = simd,
                       .most_idle = worker_count + 2,
                       .bytes_kept = MOST_BYTES_KEPT,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    size_t share = memory_limit / 8 / p->most_idle;
    if (memory_limit && share < p->bytes_kept) p->bytes_kept = share;
}

void search_pool_free(search_pool *p) {
    pthread_mutex_lock(&p->lock);
    while (p->idle_count) nav_search_destroy(p->idle[--p->idle_count]);
    pthread_mutex_unlock(&p->lock);
}

nav_search *search_pool_borrow(search_pool *p) {
    pthread_mutex_lock(&p->lock);
    nav_search *search = p->idle_count ? p->idle[--p->idle_count] : NULL;
    pthread_mutex_unlock(&p->lock);
    return search ? search : nav_search_create(p->memory, p->simd);
}

void search_pool_reset(const search_pool *p, nav_search *search) {
    nav_search_reset(search, p->bytes_kept);
}

void search_pool_return(search_pool *p, nav_search *search) {
    search_pool_reset(p, search);
    pthread_mutex_lock(&p->lock);
    bool is_kept = p->idle_count < p->most_idle;
    if (is_kept) p->idle[p->idle_count++] = search;
    pthread_mutex_unlock(&p->lock);
    if (!is_kept) nav_search_destroy(search);
}
