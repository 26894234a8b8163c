// Decoding the messages that the database's rows hold.
#include "codec/codec.h"
#include "store/store_private.h"

void *decode_stored(arena *a, const message_type *type, text bytes, failure *error) {
    failure cause = {0};
    message *m = decode_protobuf(&(decoder){a, &cause, .max_values = SIZE_MAX}, type, bytes);
    if (cause.code == CODE_INVALID_ARGUMENT)
        fail_invalid(error, "the store is from a newer navd, or damaged: %s", cause.message);
    else if (cause.code)
        *error = cause;
    return m;
}

static bool decode_row(void *context, const row *found, failure *error) {
    stored_message *out = context;
    out->size = found->data.size;
    out->message = decode_stored(out->arena, out->type, found->data, error);
    return out->message != NULL;
}

bool read_message(store *s, statement which, uint64_t id, stored_message *out, failure *error) {
    return database_read(&s->database, which, id, decode_row, out, error);
}
