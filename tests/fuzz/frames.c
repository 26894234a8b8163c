// Input: a byte that sizes the writes, then pieces, each after a byte with its length. They are
// sent as frames. A piece of length 255 is the rest of the input, sent as it is.
#include "fuzz.h"
#include "net/stream/stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    text input = {(const char *)data, size};
    uint8_t cut = take_byte(&input);
    buffer bytes = {.memory = nav_memory_create(NULL)};
    buffer_append(&bytes, STREAM_PREAMBLE, STREAM_PREAMBLE_SIZE);
    while (input.size) {
        uint32_t length = take_byte(&input);
        bool is_raw = length == UINT8_MAX;
        if (is_raw || length > input.size) length = (uint32_t)input.size;
        if (!is_raw) buffer_append(&bytes, &length, sizeof length);
        buffer_append(&bytes, input.data, length);
        input = (text){input.data + length, input.size - length};
    }
    send_to_daemon(cut, buffer_text(&bytes));
    buffer_free(&bytes);
    nav_memory_destroy(bytes.memory);
    return 0;
}
