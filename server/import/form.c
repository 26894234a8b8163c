// A map and its files as multipart/form-data.
#include "import/document.h"

enum { MAX_BOUNDARY_SIZE = 70 };

// Leaves in `rest` what is after the first `mark`, and in `before` what is before it.
static bool cut_at(text *rest, text mark, text *before) {
    const char *at = memmem(rest->data, rest->size, mark.data, mark.size);
    if (!at) return false;
    *before = (text){rest->data, (size_t)(at - rest->data)};
    *rest = (text){at + mark.size, rest->size - before->size - mark.size};
    return true;
}

// The value of `name` in a header such as `form-data; name="map"`. Its data is NULL if there is
// none.
static text header_parameter(text header, const char *name) {
    text_cut(&header, ';');
    while (header.size) {
        text key = text_trim(text_cut(&header, '='));
        header = text_trim(header);
        bool is_quoted = text_skip(&header, "\"");
        text value = is_quoted ? text_cut(&header, '"') : text_trim(text_cut(&header, ';'));
        if (text_is_any_case(key, name)) return value;
        if (is_quoted) text_cut(&header, ';');
    }
    return (text){0};
}

static text find_header(text headers, const char *name) {
    while (headers.size) {
        text line = text_cut(&headers, '\n');
        if (text_is_any_case(text_cut(&line, ':'), name)) return line;
    }
    return (text){"", 0};
}

static bool add_part(importer *im, text headers, text data, bool is_map) {
    text disposition = find_header(headers, "content-disposition");
    text file_name = header_parameter(disposition, "filename");
    text name = file_name.size ? file_name : header_parameter(disposition, "name");
    if (!name.data) name = text_of("");
    bool is_file = file_name.data || memchr(name.data, '.', name.size) ||
                   (is_map && (is_document(data) || memchr(data.data, '\n', data.size)));
    if (is_file && is_map) {
        im->file = data;
        return true;
    }
    if (!is_file)
        return fail_invalid(im->error,
                            "the form's field \"%.*s\" is not a file; options go in the URL",
                            TEXT_QUOTE(name));
    const char *copy = arena_string(&im->scratch, name);
    return copy ? importer_add_file(im, copy, data) : importer_fail_memory(im);
}

// What comes before the first boundary is a preamble, which means nothing.
static bool read_parts(importer *im, text boundary) {
    char storage[MAX_BOUNDARY_SIZE + 4] = "\r\n--";
    memcpy(storage + 4, boundary.data, boundary.size);
    text delimiter = {storage, boundary.size + 4}, rest = im->file, part, headers;
    if (!cut_at(&rest, (text){storage + 2, delimiter.size - 2}, &part))
        return fail_invalid(im->error,
                            "the multipart body lacks the boundary \"%.*s\" of its Content-Type",
                            TEXT_QUOTE(boundary));
    bool is_map = true;
    do {
        if (!cut_at(&rest, delimiter, &part) || !cut_at(&part, text_of("\r\n\r\n"), &headers))
            return fail_invalid(im->error, "the multipart body is cut short");
        if (!add_part(im, headers, part, is_map)) return false;
        is_map = false;
    } while (!text_skip(&rest, "--"));
    return true;
}

// A form that comes without a Content-Type starts with its boundary, and then a header.
static text leading_boundary(text body) {
    text line = text_trim(text_cut(&body, '\n'));
    bool is_form = text_skip(&line, "--") && line.size <= MAX_BOUNDARY_SIZE && body.size > 8 &&
                   strncasecmp(body.data, "content-", 8) == 0;
    return is_form ? line : (text){0};
}

bool unpack_form(importer *im) {
    text boundary = header_parameter(text_of(im->options->content_type), "boundary");
    if (boundary.size > MAX_BOUNDARY_SIZE)
        return fail_invalid(im->error, "the boundary in Content-Type is over %d bytes",
                            MAX_BOUNDARY_SIZE);
    if (!boundary.size) boundary = leading_boundary(im->file);
    return !boundary.size || read_parts(im, boundary);
}
