#include "codec/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

enum { SMALLEST_MEMBER = 20, BEST_DEFLATE_RATIO = 1032, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

size_t gzip_unpacked_size(text packed) {
    uint32_t size = 0;
    if (packed.size < SMALLEST_MEMBER || !text_skip(&packed, "\x1f\x8b")) return 0;
    memcpy(&size, packed.data + packed.size - sizeof size, sizeof size);
    return size / BEST_DEFLATE_RATIO <= packed.size ? size : 0;
}

static void *allocate(void *memory, unsigned count, unsigned size) {
    return nav_alloc(memory, (size_t)count * size);
}

static void release(void *memory, void *block) {
    (void)memory;
    nav_free(block);
}

bool gzip_unpack(text *body, arena *a, failure *error) {
    if (!body->size) return true;
    size_t size = gzip_unpacked_size(*body);
    char *unpacked = arena_allocate(a, size);
    z_stream z = {.next_in = (const Bytef *)body->data,
                  .avail_in = (uInt)body->size,
                  .next_out = (Bytef *)unpacked,
                  .avail_out = (uInt)size,
                  .zalloc = allocate,
                  .zfree = release,
                  .opaque = a->memory};
    if (!unpacked || inflateInit2(&z, GZIP_WINDOW_BITS) != Z_OK) return fail_memory(error);
    int status = inflate(&z, Z_FINISH);
    const char *why = z.msg ? z.msg : "it is cut short, or is not exactly one member";
    inflateEnd(&z);
    if (status == Z_MEM_ERROR) return fail_memory(error);
    if (status != Z_STREAM_END || z.avail_in)
        return fail_invalid(error, "the body is not valid gzip: %s", why);
    *body = (text){unpacked, size};
    return true;
}
