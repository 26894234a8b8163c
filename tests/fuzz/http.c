// Input: a byte that sizes the writes, then all that an HTTP client sends.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    text input = {(const char *)data, size};
    uint8_t cut = take_byte(&input);
    send_to_daemon(cut, input);
    return 0;
}
