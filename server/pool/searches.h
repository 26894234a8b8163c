// Search scratch, kept for reuse. Any thread may borrow and return it.
#pragma once

#include <nav/search.h>
#include <pthread.h>

#include "pool/pool.h"

typedef struct search_pool {
    nav_memory *memory;
    nav_simd simd;
    size_t most_idle, bytes_kept; // by each idle search
    pthread_mutex_t lock;         // guards what follows
    nav_search *idle[POOL_MAX_WORKERS + 2];
    size_t idle_count;
} search_pool;

// `memory_limit` is 0 if there is none.
void search_pool_init(search_pool *p, nav_memory *memory, nav_simd simd, size_t worker_count,
                      size_t memory_limit);
// Frees the idle searches. The pool can still be used.
void search_pool_free(search_pool *p);

// Returns NULL when out of memory.
nav_search *search_pool_borrow(search_pool *p);
void search_pool_return(search_pool *p, nav_search *search);

// Makes a search as it would be if it were returned and borrowed again.
void search_pool_reset(const search_pool *p, nav_search *search);
