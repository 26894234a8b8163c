// Works out how a table is written: its title, its margins, and what its blanks and numbers mean.
#include "import/rows/table_survey.h"

#include <math.h>

#include "base/list.h"

static void series_add(series *s, token cell) {
    if (!s->count) s->first = cell.number;
    s->is_broken |= cell.kind != TOKEN_NUMBER || cell.number != s->first + (double)s->count;
    s->count++;
}

static bool counts_up(series s) {
    return !s.is_broken && s.count > 3 && (s.first == 0 || s.first == 1);
}

// Whether the first row or column holds labels. If the next one counts up too, both are data, as in
// a gradient.
static bool is_numbering(series edge, series next) {
    return counts_up(edge) && edge.count > 5 && next.is_broken;
}

row_shape measure_row(text line, char separator) {
    row_shape shape = {0};
    token cell;
    for (row_reader r = row_open(line, separator); row_next(&r, &cell); shape.cells++) {
        if (cell.kind == TOKEN_BLANK) continue;
        series_add(&shape.values, cell);
        if (!shape.filled++) shape.first = shape.cells;
        shape.other += cell.kind == TOKEN_OTHER;
        shape.end = shape.cells + 1;
    }
    return shape;
}

// Skips leading lines that are mostly words. A row with a typo is not, so it is refused, not
// dropped.
void skip_titles(table_map *t) {
    text rest = t->rows;
    for (size_t line = 1; rest.size; line++) {
        row_shape shape = measure_row(next_line(&rest), t->separator);
        if (!shape.filled) continue;
        if (shape.other * 2 <= shape.filled) return;
        t->rows = rest;
        t->titles = line;
    }
}

// In the CSV that Tiled exports, the top three of a number's 32 bits say how its tile is flipped.
bool is_wall_value(const table_map *t, double number) {
    enum { FIRST_FLIP = 1 << 29 };
    if (number != floor(number) || fabs(number) > UINT32_MAX) return false;
    return value_set_has(&t->values, (int64_t)number) ||
           (fabs(number) >= FIRST_FLIP / 2.0 &&
            value_set_has(&t->values, (uint32_t)(int64_t)number % FIRST_FLIP));
}

// Whether a number stands for plain ground. With no option to go by, a table of one number and
// blanks is taken to have none.
static bool is_ground_number(const table_map *t, double number) {
    if (is_wall_value(t, number)) return false;
    if (t->im->options->costs) return number == 1;
    return t->values.count || number == 0 || (t->has_numbers && number != t->last_number);
}

static bool note_cell(table_map *t, token cell) {
    bool is_number = cell.kind == TOKEN_NUMBER;
    t->has_blanks |= cell.kind == TOKEN_BLANK;
    t->has_written_ground = t->has_written_ground || cell.kind == TOKEN_GROUND ||
                            (is_number && is_ground_number(t, cell.number));
    if (is_number) t->last_number = cell.number;
    t->has_symbols |= cell.kind == TOKEN_WALL || cell.kind == TOKEN_GROUND;
    t->has_ground |= cell.kind == TOKEN_GROUND;
    t->has_numbers |= is_number;
    t->has_zero |= is_number && cell.number == 0;
    t->has_negatives |= is_number && cell.number < 0;
    t->has_fractions |= is_number && cell.number != floor(cell.number);
    if (is_number && t->filled_rows) t->highest_below_top = fmax(t->highest_below_top, cell.number);
    if (cell.kind != TOKEN_OTHER) return true;
    if (text_valid_utf8(cell.spelling) < cell.spelling.size && !check_utf8(t->im, t->im->file))
        return false;
    return fail_invalid(t->im->error,
                        "\"%.*s\" is not a number, \".\" for ground or \"#\" for a wall",
                        TEXT_QUOTE(cell.spelling));
}

static void note_filled_row(table_map *t, row_shape shape) {
    if (t->filled_rows == 1) t->second_row = shape.values;
    if (!t->filled_rows++) {
        t->top = shape;
        t->first_col = shape.first;
        t->narrowest = shape.cells;
    }
    t->has_gaps |= shape.first != t->top.first || shape.filled < shape.end - shape.first;
    t->has_uneven_ends |= shape.end != t->top.end;
    t->is_split |= t->first_empty_line != 0;
    if (shape.first < t->first_col) t->first_col = shape.first;
    if (shape.end > t->end_col) t->end_col = shape.end;
    if (shape.cells < t->narrowest) t->narrowest = shape.cells;
}

static bool scan_row(table_map *t, text line) {
    row_shape shape = measure_row(line, t->separator);
    token cell;
    row_reader r = row_open(line, t->separator);
    for (size_t col = 0; row_next(&r, &cell); col++) {
        if (!note_cell(t, cell)) return failure_prefix(t->im->error, "cell %zu: ", col + 1);
        if (shape.filled && col - shape.first < COUNT_OF(t->columns))
            series_add(&t->columns[col - shape.first], cell);
    }
    if (shape.filled) note_filled_row(t, shape);
    t->row_count++;
    if (shape.cells > t->widest) t->widest = shape.cells;
    return true;
}

bool visit_rows(table_map *t, bool (*visit)(table_map *, text line)) {
    text rest = t->rows;
    t->row_count = 0;
    for (size_t number = t->titles + 1; rest.size; number++) {
        text line = next_line(&rest);
        bool has_blank_cells = t->separator == '\t' || t->separator == NO_SEPARATOR;
        bool is_empty = !line.size || (!has_blank_cells && !text_trim(line).size);
        if (is_empty && t->filled_rows && !t->first_empty_line) t->first_empty_line = number;
        if (!is_empty && !(importer_charge(t->im, 0) && visit(t, line)))
            return failure_prefix(t->im->error, "%s %zu: ", t->unit, number);
    }
    return true;
}

// Refuses a table with row or column numbers, as spreadsheets and data frames add. JSON has none.
static bool check_labels(const table_map *t) {
    if (t->im->document) return true;
    bool top_is_highest = t->highest_below_top < (double)t->top.filled - 1;
    if (t->filled_rows > 2 && ((counts_up(t->top.values) && top_is_highest) ||
                               is_numbering(t->top.values, t->second_row)))
        return fail_invalid(t->im->error, "its first row seems to number the columns; remove it");
    if ((t->titles && counts_up(t->columns[0]) && t->columns[1].is_broken) ||
        is_numbering(t->columns[0], t->columns[1]))
        return fail_invalid(t->im->error, "its first column seems to number the rows; remove it");
    return true;
}

// Editors strip the spaces at the ends of lines, which leaves nothing of a row of open ground.
static bool check_empty_lines(const table_map *t) {
    return !(t->is_split && t->is_blank_ground && t->separator == NO_SEPARATOR) ||
           fail_invalid(t->im->error,
                        "line %zu: is empty, and could be a row of ground; remove it, or put a "
                        "space in it",
                        t->first_empty_line);
}

// Whether the only blanks are those that a separator at the end of each row leaves.
static bool has_only_trailing_blanks(const table_map *t) {
    return t->row_count == t->filled_rows && !t->first_col && t->widest <= t->end_col + 1;
}

// For a table whose filled cells make a rectangle. The blanks round it are margins if ground is
// written in some other way.
static bool is_border_ground(const table_map *t) {
    if (!t->has_numbers) return !t->has_ground;
    return t->has_blanks && !t->has_written_ground &&
           (t->values.count || !has_only_trailing_blanks(t));
}

bool has_costs(const table_map *t) {
    const Navd__V1__ImportGridRequest *given = t->im->options;
    return t->has_numbers && (given->costs || (!t->values.count && !given->areas));
}

// Beside written ground, a blank is ground too unless it could be a cost that was left out, or the
// void round a drawing.
static bool are_blanks_ground(const table_map *t) {
    bool has_whole_rows = t->separator && t->narrowest >= t->end_col;
    if (!t->has_gaps && !(t->has_uneven_ends && has_whole_rows)) return is_border_ground(t);
    if (!t->has_ground && !t->has_zero) return true;
    return has_whole_rows && !(has_costs(t) && t->has_written_ground);
}

static bool check_meaning(table_map *t) {
    const Navd__V1__ImportGridRequest *given = t->im->options;
    if (!t->has_numbers || t->values.count || given->costs || given->areas) return true;
    bool is_plain = t->has_ground || t->has_fractions || given->invert;
    if (t->has_negatives || (!is_plain && (t->has_zero || t->is_blank_ground)))
        return fail_invalid(t->im->error,
                            "its numbers could mean several things. Name the walls, as in values=1 "
                            "if 1 is a wall and 0 is ground, or give costs=true if each is a cost "
                            "and 0 is a wall");
    return true;
}

bool survey_table(table_map *t) {
    importer *im = t->im;
    if (!read_value_set(im, &t->values) || !visit_rows(t, scan_row)) return false;
    if (!t->filled_rows) return fail_invalid(im->error, "it has no cells");
    t->is_blank_ground = are_blanks_ground(t);
    t->has_margins = !t->is_blank_ground && t->has_blanks && !has_only_trailing_blanks(t);
    return check_labels(t) && check_empty_lines(t) && check_meaning(t);
}
