// Input: ImportGrid's query string, a newline, and a map file or a form with several.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rig *r = lasting_rig();
    text input = {(const char *)data, size}, query = text_cut(&input, '\n');
    call *c = call_create(&r->client, 0);
    c->method = method_find(text_of("ImportGrid"));
    c->input = (call_input){ENCODING_FILE, input, query, {{text_of("grid"), text_of("g")}}, 1};
    c->output_encoding = ENCODING_JSON;
    call_submit(c, 0);
    call_destroy(rig_await(r, c));
    return 0;
}
