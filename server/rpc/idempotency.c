#include "rpc/idempotency.h"

#include "codec/codec.h"
#include "convert/convert.h"

enum { QUALIFIED_ID_SIZE = MAX_KEY_SIZE + 64 };

// Each method has ids of its own.
static void qualify(const call *c, const char *id, char qualified[QUALIFIED_ID_SIZE]) {
    snprintf(qualified, QUALIFIED_ID_SIZE, "%s %s", c->method->name, id);
}

static bool decode_reply(task *t, int64_t budget) {
    (void)budget;
    call *c = t->call;
    const cached_reply *first = c->repeated;
    decoder d = {t->arena, &t->error, .max_values = SIZE_MAX};
    c->reply = decode_protobuf(&d, c->method->reply_type, (text){first->reply, first->reply_size});
    return true;
}

static void repeat(call *c, const char *id, const cached_reply *first) {
    c->repeated = first;
    if (first->reply)
        call_work(c, first->reply_size, decode_reply, NULL);
    else
        fail(&c->error, CODE_ABORTED,
             "requestId: \"%.64s\" was carried out, but its reply is no longer kept (see "
             "--max-kept-replies)",
             id);
}

static cached_reply *find_first(const call *c, const char *qualified) {
    return c->change.is_known_new ? NULL : reply_cache_find(&c->slot->replies, qualified);
}

cached_reply *idempotency_find(const call *c) {
    if (!message_find_field(c->method->request_type, text_of("requestId"))) return NULL;
    char qualified[QUALIFIED_ID_SIZE];
    qualify(c, message_string(c->request, "requestId"), qualified);
    return reply_cache_find(&c->slot->replies, qualified);
}

bool idempotency_begin(call *c, const char *id, cached_reply **made) {
    if (!*id) return true;
    if (!check_key("requestId", id, &c->error)) return false;
    char qualified[QUALIFIED_ID_SIZE];
    qualify(c, id, qualified);
    const cached_reply *first = find_first(c, qualified);
    if (first)
        repeat(c, id, first);
    else if (!(*made = cached_reply_create(&c->slot->replies, qualified)))
        fail_memory(&c->error);
    return *made != NULL;
}

bool idempotency_record(const call *c, cached_reply *r) {
    if (!r) return true;
    r->reply = nav_alloc(c->service->memory, protobuf_c_message_get_packed_size(c->reply) + 1);
    if (r->reply) r->reply_size = protobuf_c_message_pack(c->reply, r->reply);
    return r->reply != NULL;
}

void idempotency_keep(call *c, cached_reply **made) {
    const settings *limits = c->service->settings;
    if (*made)
        reply_cache_add(&c->slot->replies, *made, limits->max_request_ids,
                        limits->max_kept_replies);
    *made = NULL;
}
