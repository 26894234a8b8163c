// The first pass over a table of cells, and what it finds.
#pragma once

#include "import/canvas.h"
#include "import/rows/row.h"
#include "import/rule.h"

// The filled cells along a row or a column.
typedef struct series {
    size_t count;
    double first;
    bool is_broken; // they are not numbers that rise by one
} series;

typedef struct row_shape {
    size_t cells, filled, other;
    size_t first, end; // of the filled cells
    series values;
} row_shape;

typedef struct table_map {
    importer *im;
    canvas canvas;
    value_set values;
    text rows; // from the first that is no title
    char separator;
    const char *unit; // what messages call a row
    size_t titles;    // the lines before `rows`

    row_shape top;
    series second_row, columns[2];
    size_t widest, row_count, filled_rows;
    size_t first_empty_line; // after a filled row
    bool is_split;           // a filled row comes after that line
    double highest_below_top;
    bool has_symbols, has_ground, has_numbers, has_zero, has_fractions, has_gaps, has_negatives;
    bool has_blanks;
    bool has_written_ground; // some cell that is not blank is plain ground
    double last_number;
    size_t first_col, end_col; // of the filled cells of all rows
    size_t narrowest;          // of the filled rows, with their blank cells
    bool has_uneven_ends;
    bool is_blank_ground, has_margins; // what the blank cells are
} table_map;

// Moves `rows` past the lines of a title.
void skip_titles(table_map *t);
// Finds where the cells are and what the blank ones mean. Refuses a table that is ambiguous.
bool survey_table(table_map *t);

// Calls `visit` for each row that is not empty, and puts the row's number in front of its error.
bool visit_rows(table_map *t, bool (*visit)(table_map *, text line));
row_shape measure_row(text line, char separator);
bool is_wall_value(const table_map *t, double number);
bool has_costs(const table_map *t);
