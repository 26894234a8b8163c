// A sequence of calls. The input picks each from the examples, changes some of its fields through
// the schema's descriptors, and says whether to wait for it, cancel it or go on.
#include <float.h>

#include "codec/codec.h"
#include "fuzz.h"

enum { MOST_CALLS = 24, MOST_DEPTH = 6, RARE = 232 };

#define PICK(input, choices) (choices)[take_byte(input) % COUNT_OF(choices)]

static int64_t take_integer(text *input) {
    static const int64_t edges[] = {-1,  -17,  63,        64,        65,        127,
                                    255, 8192, 100000000, INT32_MAX, INT32_MIN, INT64_MAX};
    uint8_t byte = take_byte(input);
    return byte < RARE ? byte % 24 : PICK(input, edges);
}

static double take_real(text *input) {
    static const double edges[] = {-1,  -0.5, 1e-300, 1e-7, 0.01,    56,      1e4,
                                   1e6, 1e9,  -1e9,   1e18, FLT_MAX, DBL_MAX, -DBL_MAX};
    uint8_t byte = take_byte(input);
    return byte < RARE ? byte / (byte % 3 ? 10.0 : 100.0) : PICK(input, edges);
}

static char *take_string(text *input) {
    static char *const words[] = {"g", "h", "f", "a", "t", "w", "1", "", ".#", "..", "9#", "\"\n"};
    return PICK(input, words);
}

static void change_message(text *input, arena *a, message *m, int depth);

static void change_value(text *input, arena *a, const message_field *field, void *slot, int depth) {
    int64_t number;
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        if (!*(message **)slot) *(message **)slot = message_create(a, field->descriptor);
        if (depth < MOST_DEPTH) change_message(input, a, *(message **)slot, depth + 1);
        break;
    case PROTOBUF_C_TYPE_STRING: *(char **)slot = take_string(input); break;
    case PROTOBUF_C_TYPE_BYTES: {
        size_t size = take_byte(input) % (input->size + 1);
        *(ProtobufCBinaryData *)slot = (ProtobufCBinaryData){size, (uint8_t *)input->data};
        break;
    }
    case PROTOBUF_C_TYPE_DOUBLE: *(double *)slot = take_real(input); break;
    case PROTOBUF_C_TYPE_FLOAT: *(float *)slot = (float)take_integer(input) / 4; break;
    case PROTOBUF_C_TYPE_BOOL: *(int *)slot = !*(int *)slot; break;
    case PROTOBUF_C_TYPE_ENUM: *(int *)slot = take_byte(input) % 6; break;
    default: number = take_integer(input); memcpy(slot, &number, field_value_size(field));
    }
}

// Changes an item, or adds one, or drops the last.
static void change_list(text *input, arena *a, message *m, const message_field *field, int depth) {
    size_t *count = field_count(m, field), size = field_value_size(field);
    char **items = field_storage(m, field);
    size_t index = take_byte(input) % (*count + 2);
    if (index > *count) {
        *count -= *count > 0;
        return;
    }
    if (index == *count) {
        char *longer = arena_zeroed(a, ++*count, size);
        if (index) memcpy(longer, *items, index * size);
        *items = longer;
    }
    change_value(input, a, field, *items + index * size, depth);
}

static void change_message(text *input, arena *a, message *m, int depth) {
    if (!m->descriptor->n_fields) return;
    const message_field *field = &m->descriptor->fields[take_byte(input) % m->descriptor->n_fields];
    if (field_is_repeated(field)) {
        change_list(input, a, m, field, depth);
        return;
    }
    uint32_t *chosen = field_oneof_case(m, field);
    if (chosen && *chosen != field->id) {
        *chosen = field->id;
        memset(field_storage(m, field), 0, field_value_size(field));
    }
    change_value(input, a, field, field_storage(m, field), depth);
}

// A method without an example starts from an empty request.
static message *take_request(text *input, arena *a) {
    const example *examples;
    size_t count = read_examples(&examples);
    uint8_t byte = take_byte(input);
    example chosen =
        byte < RARE ? examples[byte % count] : (example){&methods[take_byte(input) % method_count]};
    if (chosen.method->access == LISTENS) return NULL;
    decoder d = {a, &(failure){0}, .max_values = SIZE_MAX};
    message *request = decode_json(&d, chosen.method->request_type, chosen.json);
    for (int changes = take_byte(input) % 8; changes--;) change_message(input, a, request, 0);
    return request;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static rig r;
    text input = {(const char *)data, size};
    rig_start(&r, NULL);
    rig_set_up(&r);
    arena a;
    arena_init(&a, r.memory, NULL, 0);
    for (int i = 0; i < MOST_CALLS && input.size; i++) {
        const message *request = take_request(&input, &a);
        if (!request) continue;
        call *c = rig_submit_message(&r, request);
        uint8_t next = take_byte(&input) % 8;
        if (next == 7) call_cancel(c, CODE_CANCELED, "it is cancelled");
        if (next < 4) rig_await(&r, c);
    }
    rig_check_snapshot(&r, "g");
    arena_free(&a);
    rig_stop(&r);
    return 0;
}
