// Input: a byte that sizes the writes, then the HTTP/2 frames that follow a client's preface.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    send_after_opening("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", (text){(const char *)data, size});
    return 0;
}
