// JSON rows are lists of cells, or strings. The document keeps a list of numbers as its text.
#include <stdio.h>

#include "base/buffer.h"
#include "import/document.h"
#include "import/rows/row.h"
#include "import/rows/table.h"

static bool write_cells(buffer *lines, const cJSON *row) {
    if (cJSON_IsString(row)) {
        buffer_append_string(lines, row->valuestring);
        return *row->valuestring && !strpbrk(row->valuestring, "\r\n");
    }
    EACH_ITEM(cell, row) {
        char number[32];
        if (cJSON_IsNumber(cell)) snprintf(number, sizeof number, "%.17g", cell->valuedouble);
        const char *spelling = cJSON_IsNumber(cell) ? number : cJSON_GetStringValue(cell);
        if (!spelling || strpbrk(spelling, ",\r\n")) return false;
        buffer_append_string(lines, spelling);
        if (cell->next) buffer_append_char(lines, ',');
    }
    return cJSON_IsArray(row) && row->child;
}

static bool write_lines(importer *im, buffer *lines) {
    if (cJSON_IsString(im->document))
        return fail_invalid(im->error, "it is one flat list; make it a list of rows");
    size_t number = 1;
    EACH_ITEM(row, im->document) {
        if (!write_cells(lines, row))
            return fail_invalid(im->error, "row %zu: is not a list of cells or a line of text",
                                number);
        buffer_append_char(lines, '\n');
        number++;
    }
    return !lines->failed || importer_fail_memory(im);
}

static bool read_json_rows(importer *im) {
    text inside = trim_space(im->file);
    inside = trim_space((text){inside.data + 1, inside.size - 1});
    buffer lines = {.memory = im->memory};
    char separator = ',';
    bool ok = write_lines(im, &lines);
    if (*inside.data == '"') find_separator(buffer_text(&lines), &separator);
    ok = ok && read_table_rows(im, buffer_text(&lines), separator);
    buffer_free(&lines);
    return ok;
}

static bool recognises_json_rows(const importer *im) {
    return im->document && *trim_space(im->file).data == '[';
}

const map_format json_rows_format = {"JSON", "json", OPTION_VALUES | OPTION_COSTS | OPTION_AREAS,
                                     recognises_json_rows, read_json_rows};
