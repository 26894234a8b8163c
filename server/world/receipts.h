// The replies that a grid remembers by request id, so that a retry applies nothing twice.
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "base/text.h"

typedef struct receipt {
    table_item item;
    list link;
    void *reply; // encoded, from nav_alloc; NULL if it is not kept
    size_t reply_size;
    char id[];
} receipt;

// Ids and replies are both forgotten oldest first, each under a limit of its own.
typedef struct receipt_book {
    table by_id;
    list bare, whole; // without and with their replies, oldest first; all of `bare` are older
    size_t reply_bytes;
} receipt_book;

void receipts_init(receipt_book *book, nav_memory *memory);
void receipts_clear(receipt_book *book);

receipt *receipts_find(const receipt_book *book, const char *id);

// Makes a receipt that receipts_add cannot fail to add, or returns NULL when out of memory.
receipt *receipt_create(receipt_book *book, const char *id);
// For one that is in no book. It may be NULL.
void receipt_destroy(receipt *r);

// Takes `r` over. Its own reply is kept even if it is larger than `most_bytes`.
void receipts_add(receipt_book *book, receipt *r, size_t most_ids, size_t most_bytes);
