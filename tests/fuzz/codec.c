// Input: a method's name, a space, j, q or p for JSON, a query string or protobuf, and a request.
// Whatever decodes must come back the same through JSON and through protobuf.
#include "codec/codec.h"
#include "fuzz.h"

static message *decode_as(const decoder *d, uint8_t form, const message_type *type, text input) {
    if (form == 'j') return decode_json(d, type, input);
    if (form == 'p') return decode_protobuf(d, type, input);
    message *m = message_create(d->arena, type);
    return decode_query(d, m, input) ? m : NULL;
}

static message *copy_through(const decoder *d, uint8_t form, const message *m) {
    buffer bytes = {.memory = d->arena->memory};
    (form == 'j' ? encode_json : encode_protobuf)(&bytes, m);
    text kept = {arena_string(d->arena, buffer_text(&bytes)), bytes.size};
    buffer_free(&bytes);
    message *copy = decode_as(d, form, m->descriptor, kept);
    REQUIRE(copy || strstr(d->error->message, "exact only as a string"), "%s", d->error->message);
    return copy;
}

static void require_same(nav_memory *memory, const message *a, const message *b) {
    buffer first = {.memory = memory}, second = first;
    encode_protobuf(&first, a);
    encode_protobuf(&second, b);
    REQUIRE(first.size == second.size &&
                memcmp(buffer_text(&first).data, buffer_text(&second).data, first.size) == 0,
            "the request changed");
    buffer_free(&first);
    buffer_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    nav_memory *memory = lasting_rig()->memory;
    text input = {(const char *)data, size};
    const method *m = method_find(text_cut(&input, ' '));
    uint8_t form = take_byte(&input);
    if (!m) return 0;
    arena a;
    arena_init(&a, memory, NULL, 0);
    failure error = {0};
    const message *request =
        decode_as(&(decoder){&a, &error, .max_values = 999}, form, m->request_type, input);
    REQUIRE(!request != !error.code, "%s", error.message);
    REQUIRE(text_valid_utf8(text_of(error.message)) == strlen(error.message), "%s", error.message);
    decoder roomy = {&a, &error, .max_values = SIZE_MAX};
    const message *copy = request ? copy_through(&roomy, 'j', request) : NULL;
    if (copy) require_same(memory, request, copy_through(&roomy, 'p', copy));
    arena_free(&a);
    return 0;
}
