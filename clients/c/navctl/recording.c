// Reads the files of --record.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zstd.h>

#include "codec/wire.h"
#include "replay.h"

enum { UNPACK_STEP = 1 << 20, MAX_UNPACKED_BYTES = INT32_MAX };

static void *allocate_from_arena(void *a, size_t size) {
    return arena_allocate(a, size);
}

static void free_nothing(void *a, void *pointer) {
    (void)a;
    (void)pointer;
}

// The codec's own decoder is for requests, and would refuse the infinities that replies hold.
static void *unpack(arena *a, const message_type *type, ProtobufCBinaryData bytes) {
    ProtobufCAllocator allocator = {allocate_from_arena, free_nothing, a};
    return protobuf_c_message_unpack(type, &allocator, bytes.len, bytes.data);
}

// Leaves in `out` the contents of the whole frames at the start of the file. A last frame may be
// unfinished: the daemon is writing it, or was killed meanwhile.
static bool decompress(ZSTD_DCtx *context, ProtobufCBinaryData file, buffer *out, failure *error) {
    ZSTD_inBuffer input = {file.data, file.len, 0};
    size_t whole_size = 0;
    for (bool is_moving = true; is_moving;) {
        if (out->size > MAX_UNPACKED_BYTES) return fail_invalid(error, "it unpacks to over 2 GiB");
        ZSTD_outBuffer output = {buffer_reserve(out, UNPACK_STEP), UNPACK_STEP, 0};
        if (!output.dst) return fail_memory(error);
        size_t left_of_frame = ZSTD_decompressStream(context, &output, &input);
        if (ZSTD_isError(left_of_frame))
            return whole_size ? fail_invalid(error, "the recording is damaged: %s",
                                             ZSTD_getErrorName(left_of_frame))
                              : fail_invalid(error, "it is not a recording");
        out->size += output.pos;
        if (!left_of_frame) whole_size = out->size;
        is_moving = input.pos < input.size || (left_of_frame && output.pos == output.size);
        if (!is_moving && left_of_frame)
            fputs("navctl: the file is cut short, so its last calls are left out\n", stderr);
    }
    out->size = whole_size;
    return true;
}

// By hand, so that a newer file is known by its version whatever follows that.
static bool check_format(text contents, failure *error) {
    wire_field format, version;
    if (!wire_read_field(&contents, &format) || !text_is(format.bytes, RECORDING_FORMAT) ||
        !wire_read_field(&contents, &version) || version.number != RECORDING_VERSION_FIELD)
        return fail_invalid(error, "it is not a recording");
    return version.bits <= RECORDING_VERSION ||
           fail_invalid(error,
                        "it is a recording of version %" PRIu64 ", but this navctl reads up to %d",
                        version.bits, RECORDING_VERSION);
}

static int compare_calls(const void *a, const void *b) {
    const Navd__V1__RecordedCall *x = *(Navd__V1__RecordedCall *const *)a,
                                 *y = *(Navd__V1__RecordedCall *const *)b;
    if (x->number != y->number) return x->number < y->number ? -1 : 1;
    return (x->part > y->part) - (x->part < y->part);
}

static Navd__V1__Recording *unpack_recording(arena *a, const buffer *contents, failure *error) {
    if (!check_format(buffer_text(contents), error)) return NULL;
    Navd__V1__Recording *recording =
        unpack(a, &navd__v1__recording__descriptor,
               (ProtobufCBinaryData){contents->size, (uint8_t *)contents->data});
    if (!recording || !recording->snapshot.len) {
        fail_invalid(error, "the recording is damaged, or ends within its snapshot");
        return NULL;
    }
    if (recording->n_calls)
        qsort(recording->calls, recording->n_calls, sizeof *recording->calls, compare_calls);
    return recording;
}

Navd__V1__Recording *read_recording(const invocation *in, const char *path) {
    failure *error = in->decoder.error;
    ProtobufCBinaryData file;
    if (!read_whole_file(in, path, &file)) return NULL;
    buffer contents = {.memory = in->decoder.arena->memory};
    ZSTD_DCtx *context = ZSTD_createDCtx();
    Navd__V1__Recording *recording = NULL;
    if (!context)
        fail_memory(error);
    else if (decompress(context, file, &contents, error))
        recording = unpack_recording(in->decoder.arena, &contents, error);
    ZSTD_freeDCtx(context);
    buffer_free(&contents);
    if (!recording) failure_prefix(error, "cannot read %s: ", path);
    return recording;
}

bool unpack_call(const Navd__V1__RecordedCall *entry, arena *a, recorded_call *call,
                 failure *error) {
    *call = (recorded_call){.entry = entry, .arena = a};
    const ProtobufCMethodDescriptor *rpc =
        protobuf_c_service_descriptor_get_method_by_name(&navd__v1__nav__descriptor, entry->method);
    if (!rpc || !message_find_field(rpc->input, text_of("grid")))
        return fail_invalid(error, "request %" PRIu64 ": \"%.64s\" is not a method on a grid",
                            entry->number, entry->method);
    bool has_reply = entry->answer_case == NAVD__V1__RECORDED_CALL__ANSWER_REPLY;
    call->request = unpack(a, rpc->input, entry->request);
    if (has_reply) call->reply = unpack(a, rpc->output, entry->reply);
    return (call->request && (call->reply || !has_reply)) ||
           fail_invalid(error, "request %" PRIu64 " of the recording is damaged", entry->number);
}

message *copy_reply(arena *a, const message *reply) {
    ProtobufCBinaryData packed = {0, arena_allocate(a, protobuf_c_message_get_packed_size(reply))};
    if (!packed.data) return NULL;
    packed.len = protobuf_c_message_pack(reply, packed.data);
    return unpack(a, reply->descriptor, packed);
}

void format_time(uint64_t milliseconds, char out[TIME_SIZE]) {
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm utc = {0};
    gmtime_r(&seconds, &utc);
    size_t size = strftime(out, TIME_SIZE, "%Y-%m-%dT%H:%M:%S", &utc);
    snprintf(out + size, TIME_SIZE - size, ".%03dZ", (int)(milliseconds % 1000));
}
