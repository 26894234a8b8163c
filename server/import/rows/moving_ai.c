// The text format of the Moving AI Lab's benchmarks: the lines "type", "height", "width" and "map",
// then a character per cell. As an extension, a digit is that cost.
#include "import/document.h"
#include "import/rows/row.h"

enum { UNKNOWN = -1 };

typedef struct reader {
    text rest;
    size_t line; // the number of the last one read
    bool invert;
    failure *error;
} reader;

static text read_line(reader *r) {
    text line;
    do {
        r->line++;
        line = text_trim(next_line(&r->rest));
    } while (!line.size && r->rest.size);
    return line;
}

static bool skip_word(text *line, const char *word) {
    size_t size = strlen(word);
    if (line->size < size || strncasecmp(line->data, word, size) != 0) return false;
    *line = (text){line->data + size, line->size - size};
    return true;
}

static bool read_side(reader *r, text value, int32_t *side) {
    uint64_t number;
    value = text_trim(value);
    if (!text_to_unsigned(value, &number) || number < 1 || number > NAV_MAX_SIDE)
        return fail_invalid(r->error, "line %zu: a side is from 1 to %d cells, not \"%.*s\"",
                            r->line, NAV_MAX_SIDE, TEXT_QUOTE(value));
    *side = (int32_t)number;
    return true;
}

static bool read_header(reader *r, nav_rect *area) {
    for (text line; !text_is_any_case(line = read_line(r), "map");) {
        int32_t *side = skip_word(&line, "height")  ? &area->rows
                        : skip_word(&line, "width") ? &area->cols
                                                    : NULL;
        if (side && !read_side(r, line, side)) return false;
        if (!side && !skip_word(&line, "type"))
            return fail_invalid(r->error,
                                "line %zu: expected type, height, width or map, got \"%.*s\"",
                                r->line, TEXT_QUOTE(line));
    }
    return (area->cols && area->rows) ||
           fail_invalid(r->error, "the header needs both a height and a width");
}

static int cost_of(char c) {
    switch (ascii_upper(c)) {
    case '.':
    case 'G':
    case 'S': return 1;
    case '@':
    case '#':
    case 'O':
    case 'T':
    case 'W': return 0;
    default: return c >= '0' && c <= '9' ? c - '0' : UNKNOWN;
    }
}

static bool read_row(reader *r, size_t cols, uint8_t *costs) {
    text line = read_line(r);
    if (line.size != cols)
        return fail_invalid(r->error, "line %zu: has %zu cells, but the width is %zu", r->line,
                            line.size, cols);
    for (size_t col = 0; col < cols; col++) {
        int cost = cost_of(line.data[col]);
        if (cost == UNKNOWN)
            return fail_invalid(r->error,
                                "line %zu: has '%c' at col %zu; use . G S @ # O T W or a digit",
                                r->line, line.data[col] ? line.data[col] : '?', col);
        costs[col] = (uint8_t)(r->invert ? !cost : cost);
    }
    return true;
}

static bool read_map(importer *im) {
    text file = im->file, rest = file;
    imported_map *map = im->map;
    failure *error = im->error;
    reader r = {.rest = file, .invert = im->options->invert, .error = error};
    if (next_line(&rest).size == file.size)
        return fail_invalid(error, "it is all on one line; with curl, use --data-binary, not -d");
    if (!read_header(&r, &map->area)) return false;
    size_t cols = (size_t)map->area.cols, rows = (size_t)map->area.rows;
    // No more cells can be read than the file has bytes, whatever its header claims.
    uint8_t *costs = arena_allocate(im->result, cols * rows < file.size ? cols * rows : file.size);
    if (!costs) return fail_memory(error);
    for (size_t row = 0; row < rows; row++) {
        if (!r.rest.size)
            return fail_invalid(error, "has %zu rows, but the height is %zu", row, rows);
        if (!read_row(&r, cols, costs + row * cols)) return false;
    }
    while (r.rest.size)
        if (read_line(&r).size)
            return fail_invalid(error, "line %zu: is past the height of %zu", r.line, rows);
    map->costs.bytes = costs;
    importer_explain(im, "walls are @, #, O, T and W, and a digit is a cost");
    return true;
}

static bool recognises(const importer *im) {
    text file = trim_space(im->file);
    return skip_word(&file, "type ") || skip_word(&file, "type\t");
}

const map_format moving_ai_format = {"Moving AI", "map", 0, recognises, read_map};
