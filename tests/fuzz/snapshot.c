// Input: a snapshot, or else the contents of one, which get an envelope with the right checksum.
#include "snapshot/snapshot.h"
#include "codec/wire.h"
#include "fuzz.h"

#define FIRST_FIELD "\x0a\x0d" SNAPSHOT_FORMAT

static void wrap(buffer *file, text contents) {
    buffer_append_string(file, FIRST_FIELD);
    wire_write_field(file, 2, PROTOBUF_C_WIRE_TYPE_VARINT, SNAPSHOT_VERSION);
    wire_write_field(file, 3, PROTOBUF_C_WIRE_TYPE_32BIT, 0);
    uint32_t checksum = snapshot_checksum(contents.data, contents.size);
    file->size--;
    buffer_append(file, &checksum, sizeof checksum);
    wire_write_field(file, 4, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, contents.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rig *r = lasting_rig();
    text input = {(const char *)data, size};
    buffer file = {.memory = r->memory};
    if (!text_skip(&(text){input.data, size}, FIRST_FIELD)) wrap(&file, input);
    buffer_append(&file, data, size);

    Navd__V1__RestoreGridRequest request = NAVD__V1__RESTORE_GRID_REQUEST__INIT;
    request.grid = "g";
    request.data = (ProtobufCBinaryData){file.size, (uint8_t *)file.data};
    call *c = rig_await(r, rig_submit_message(r, &request.base));
    if (!c->error.code) rig_check_snapshot(r, "g");
    call_destroy(c);
    buffer_free(&file);
    return 0;
}
