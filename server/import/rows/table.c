// Rows of cells: CSV and its kin, drawings in text, and JSON lists of rows. A survey finds what the
// table holds and where, and a second pass paints it.
#include "import/rows/table.h"

#include "import/rows/table_survey.h"

static bool paint_cell(table_map *t, size_t index, token cell) {
    cell_brush brush = cell.kind == TOKEN_WALL ? WALL_BRUSH : (cell_brush){0};
    if (cell.kind == TOKEN_NUMBER) {
        if (is_wall_value(t, cell.number))
            brush = WALL_BRUSH;
        else if (t->canvas.costs && check_cost(t->im, cell.number))
            brush = (cell_brush){.has_cost = true, .cost = (float)cell.number};
        brush.has_area = t->canvas.areas && check_area(t->im, "areas", cell.number);
        if (brush.has_area) brush.area = (uint8_t)cell.number;
    }
    canvas_paint_cell(&t->canvas, index, brush);
    return !t->im->error->code;
}

static bool paint_row(table_map *t, text line) {
    size_t cols = (size_t)t->canvas.area.cols, margin = t->is_blank_ground ? 0 : t->top.first;
    row_shape shape = measure_row(line, t->separator);
    if (!t->is_blank_ground) {
        if (!shape.filled) return true;
        size_t end = shape.cells < t->end_col ? shape.cells : t->end_col;
        if (shape.filled < end - t->first_col)
            return fail_invalid(
                t->im->error,
                "has a blank cell, though ground is written out elsewhere; fill it in");
        if (shape.filled != cols)
            return fail_invalid(t->im->error, "has %zu cells, but the first row has %zu",
                                shape.filled, cols);
    }
    token cell;
    row_reader r = row_open(line, t->separator);
    for (size_t col = 0; row_next(&r, &cell); col++)
        if (cell.kind != TOKEN_BLANK && !paint_cell(t, t->row_count * cols + col - margin, cell))
            return failure_prefix(t->im->error, "cell %zu: ", col + 1);
    t->row_count++;
    return true;
}

static void explain(const table_map *t) {
    if (t->has_symbols) importer_explain(t->im, "walls are #, @ and x");
    if (t->values.count)
        importer_explain(t->im, "walls are the values %.64s", t->im->options->values);
    if (t->values.count && !t->canvas.marks) explain_no_match(t->im);
    if (t->canvas.costs) importer_explain(t->im, "numbers are costs, and 0 is a wall");
    if (t->canvas.areas) importer_explain(t->im, "numbers are areas");
    if (t->is_blank_ground)
        importer_explain(t->im, "blank cells are ground, and blank rows and columns count");
    if (t->is_blank_ground && t->is_split) importer_explain(t->im, "empty lines are not rows");
    if (t->has_margins)
        importer_explain(t->im, "blank rows and columns are margins, and were left out");
    if (t->titles) importer_explain(t->im, "all up to line %zu is a title", t->titles);
}

static bool read_rows(table_map *t) {
    importer *im = t->im;
    if (!survey_table(t)) return false;
    bounds extent = {0, 0, (double)(t->is_blank_ground ? t->widest : t->top.end - t->top.first),
                     (double)(t->is_blank_ground ? t->row_count : t->filled_rows)};
    if (!canvas_open(&t->canvas, im, extent)) return false;
    if ((im->options->areas && !canvas_keep_areas(&t->canvas)) ||
        (has_costs(t) && !canvas_keep_costs(&t->canvas)) || !visit_rows(t, paint_row))
        return false;
    explain(t);
    canvas_finish(&t->canvas);
    return true;
}

bool read_table_rows(importer *im, text rows, char separator) {
    return read_rows(&(table_map){im, .rows = rows, .separator = separator, .unit = "row"});
}

static bool read_table(importer *im) {
    table_map t = {im, .rows = im->file, .unit = "line"};
    text rest = im->file;
    if (next_line(&rest).size == im->file.size)
        return fail_invalid(im->error,
                            "it is all on one line; with curl, use --data-binary, not -d");
    find_separator(im->file, &t.separator);
    if (t.separator && t.separator != ' ') im->map->format = "CSV";
    skip_titles(&t);
    return read_rows(&t);
}

static bool recognises_table(const importer *im) {
    char separator;
    return !im->document && !memchr(im->file.data, '\0', im->file.size) &&
           find_separator(im->file, &separator);
}

const map_format table_format = {"text", "csv tsv txt", OPTION_VALUES | OPTION_COSTS | OPTION_AREAS,
                                 recognises_table, read_table};
