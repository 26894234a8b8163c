// Text is UTF-8, or UTF-16 with a byte order mark.
#include <iconv.h>

#include "import/importer.h"

static bool decode_utf16(importer *im, text *file) {
    size_t left = file->size, room = left / 2 * 3;
    char *in = (char *)file->data, *utf8 = importer_allocate(im, room + 1, 1), *out = utf8;
    if (!utf8) return false;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return fail(im->error, CODE_INTERNAL, "iconv cannot read UTF-16; save the file as UTF-8");
    iconv(converter, &in, &left, &out, &room);
    iconv_close(converter);
    if (left)
        return fail_invalid(im->error, "the file's UTF-16 is damaged or cut short at byte %zu",
                            file->size - left);
    *file = (text){utf8, (size_t)(out - utf8)};
    return true;
}

bool decode_text(importer *im, text *file) {
    text start = *file;
    bool is_utf16 = text_skip(&start, "\xff\xfe") || text_skip(&start, "\xfe\xff");
    if (is_utf16 && !decode_utf16(im, file)) return false;
    while (text_skip(file, "\xef\xbb\xbf")) continue;
    return true;
}

bool check_utf8(importer *im, text file) {
    size_t valid = strnlen(file.data, text_valid_utf8(file)), line = 1;
    if (valid == file.size) return true;
    for (size_t i = 0; i < valid; i++) line += file.data[i] == '\n';
    return fail_invalid(
        im->error, "the file is not UTF-8 text: line %zu has the byte 0x%02X; save it as UTF-8",
        line, (unsigned char)file.data[valid]);
}
