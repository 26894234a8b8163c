#include "world/receipts.h"

void receipts_init(receipt_book *book, nav_memory *memory) {
    *book = (receipt_book){.by_id.memory = memory};
    list_init(&book->bare);
    list_init(&book->whole);
}

static void forget_oldest_reply(receipt_book *book) {
    receipt *r = CONTAINER_OF(list_take(&book->whole), receipt, link);
    book->reply_bytes -= r->reply_size;
    nav_free(r->reply);
    r->reply = NULL;
    list_append(&book->bare, &r->link);
}

static void forget_oldest_id(receipt_book *book) {
    if (list_is_empty(&book->bare)) forget_oldest_reply(book);
    receipt *r = CONTAINER_OF(list_take(&book->bare), receipt, link);
    table_remove(&book->by_id, &r->item);
    receipt_destroy(r);
}

void receipts_clear(receipt_book *book) {
    while (book->by_id.count) forget_oldest_id(book);
    table_free(&book->by_id);
}

receipt *receipts_find(const receipt_book *book, const char *id) {
    table_item *item = table_find(&book->by_id, id);
    return item ? CONTAINER_OF(item, receipt, item) : NULL;
}

receipt *receipt_create(receipt_book *book, const char *id) {
    size_t size = strlen(id) + 1;
    table *ids = &book->by_id;
    receipt *r = table_reserve(ids) ? nav_alloc(ids->memory, sizeof *r + size) : NULL;
    if (!r) return NULL;
    *r = (receipt){.item.name = r->id};
    memcpy(r->id, id, size);
    return r;
}

void receipt_destroy(receipt *r) {
    if (r) nav_free(r->reply);
    nav_free(r);
}

void receipts_add(receipt_book *book, receipt *r, size_t most_ids, size_t most_bytes) {
    while (book->by_id.count >= most_ids) forget_oldest_id(book);
    while (!list_is_empty(&book->whole) && book->reply_bytes + r->reply_size > most_bytes)
        forget_oldest_reply(book);
    table_add(&book->by_id, &r->item);
    list_append(&book->whole, &r->link);
    book->reply_bytes += r->reply_size;
}
