// Random messages of every type in the API must be written as protobuf-c writes them.
#include "codec/codec.h"
#include "rig.h"

enum { TRIES = 300, DEEPEST = 4 };

static size_t random_below(size_t bound) {
    return (size_t)lrand48() % bound;
}

// Mostly short, and now and then long enough to pass the limit of the one-pass writer.
static size_t random_length(void) {
    return random_below(random_below(40) ? 4 : 700);
}

static message *random_message(arena *a, const message_type *type, int depth);

static void fill_value(arena *a, const message_field *field, void *slot, int depth) {
    size_t length = random_length();
    char *letters = memset(arena_zeroed(a, 1, length + 1), 'a', length);
    uint64_t bits = ((uint64_t)mrand48() << 32 ^ (uint64_t)lrand48()) >> random_below(64);
    if (!random_below(4))
        bits = (uint64_t)random_below(2) << (8 * field_value_size(field) - 1) % 64;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        *(message **)slot = random_message(a, field->descriptor, depth + 1);
    else if (field->type == PROTOBUF_C_TYPE_STRING)
        *(char **)slot = letters;
    else if (field->type == PROTOBUF_C_TYPE_BYTES)
        *(ProtobufCBinaryData *)slot = (ProtobufCBinaryData){length, (uint8_t *)letters};
    else
        memcpy(slot, &bits, field_value_size(field));
}

static void fill_list(arena *a, message *m, const message_field *field, int depth) {
    size_t count = field->type == PROTOBUF_C_TYPE_MESSAGE ? random_below(4) : random_length();
    char *values = arena_array(a, count, field_value_size(field));
    for (size_t i = 0; i < count; i++)
        fill_value(a, field, values + i * field_value_size(field), depth);
    *field_count(m, field) = count;
    *(void **)field_storage(m, field) = values;
}

static message *random_message(arena *a, const message_type *type, int depth) {
    message *m = message_create(a, type);
    for (unsigned i = 0; depth < DEEPEST && i < type->n_fields; i++) {
        const message_field *field = &type->fields[i];
        if (random_below(2 + (size_t)depth)) continue;
        if (field_oneof_case(m, field)) *field_oneof_case(m, field) = field->id;
        if (field_is_repeated(field))
            fill_list(a, m, field, depth);
        else
            fill_value(a, field, field_storage(m, field), depth);
    }
    return m;
}

static void check_type(nav_memory *memory, const message_type *type) {
    for (int i = 0; i < TRIES; i++) {
        arena a;
        arena_init(&a, memory, NULL, 0);
        const message *m = random_message(&a, type, 0);
        ProtobufCBinaryData expected;
        buffer written = {.memory = memory};
        encode_protobuf(&written, m);
        REQUIRE(message_pack(&a, m, &expected) && written.size == expected.len &&
                    !memcmp(buffer_text(&written).data, expected.data, expected.len),
                "%s, try %d", type->name, i);
        buffer_free(&written);
        arena_free(&a);
    }
}

int main(void) {
    nav_memory *memory = nav_memory_create(NULL);
    methods_init();
    srand48(1);
    for (const method *m = methods; m < methods + method_count; m++) {
        check_type(memory, m->request_type);
        check_type(memory, m->reply_type);
    }
    nav_memory_destroy(memory);
    return 0;
}
