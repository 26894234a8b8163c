#include "api/replay.h"

#include "api/convert.h"
#include "codec/codec.h"

enum { QUALIFIED_ID_SIZE = MAX_KEY_SIZE + 64 };

// Each method has ids of its own.
static void qualify(const call *c, const char *id, char qualified[QUALIFIED_ID_SIZE]) {
    snprintf(qualified, QUALIFIED_ID_SIZE, "%s %s", c->method->name, id);
}

static bool decode_reply(task *t, int64_t budget) {
    (void)budget;
    call *c = t->call;
    const receipt *first = c->repeated;
    decoder d = {t->arena, &t->error, .max_values = SIZE_MAX};
    c->reply = decode_protobuf(&d, c->method->reply_type, (text){first->reply, first->reply_size});
    return true;
}

static void repeat(call *c, const char *id, const receipt *first) {
    c->repeated = first;
    if (first->reply)
        call_work(c, first->reply_size, decode_reply, NULL);
    else
        fail(&c->error, CODE_ABORTED,
             "requestId: \"%.64s\" was carried out, but its reply is no longer kept (see "
             "--max-kept-replies)",
             id);
}

static receipt *find_first(const call *c, const char *qualified) {
    return c->change.is_known_new ? NULL : receipts_find(&c->slot->receipts, qualified);
}

receipt *replay_find(const call *c) {
    if (!message_find_field(c->method->request_type, text_of("requestId"))) return NULL;
    char qualified[QUALIFIED_ID_SIZE];
    qualify(c, message_string(c->request, "requestId"), qualified);
    return receipts_find(&c->slot->receipts, qualified);
}

bool replay_begin(call *c, const char *id, receipt **made) {
    if (!*id) return true;
    if (!check_key("requestId", id, &c->error)) return false;
    char qualified[QUALIFIED_ID_SIZE];
    qualify(c, id, qualified);
    const receipt *first = find_first(c, qualified);
    if (first)
        repeat(c, id, first);
    else if (!(*made = receipt_create(&c->slot->receipts, qualified)))
        fail_memory(&c->error);
    return *made != NULL;
}

bool replay_record(const call *c, receipt *r) {
    if (!r) return true;
    r->reply = nav_alloc(c->service->memory, protobuf_c_message_get_packed_size(c->reply) + 1);
    if (r->reply) r->reply_size = protobuf_c_message_pack(c->reply, r->reply);
    return r->reply != NULL;
}

void replay_keep(call *c, receipt **made) {
    const settings *limits = c->service->settings;
    if (*made)
        receipts_add(&c->slot->receipts, *made, limits->max_request_ids, limits->max_kept_replies);
    *made = NULL;
}
