#include "import/rows/row.h"

#include "base/list.h"
#include "codec/number.h"

enum { SAMPLE_LINES = 64, LONGEST_NUMBER = 40 };

text next_line(text *rest) {
    text line = {rest->data, 0};
    while (line.size < rest->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
        line.size++;
    *rest = (text){rest->data + line.size, rest->size - line.size};
    text_skip(rest, "\r");
    text_skip(rest, "\n");
    return line;
}

// Accepts a decimal comma, as in 2,5, but not where it could separate thousands, as in 1,000.
static bool read_number(text spelling, double *number) {
    if (spelling.size == 1) {
        *number = *spelling.data - '0';
        return *number >= 0 && *number <= 9;
    }
    const char *comma = memchr(spelling.data, ',', spelling.size);
    if (!comma) return read_double(spelling, number);
    char copy[LONGEST_NUMBER];
    size_t decimals = (size_t)(spelling.data + spelling.size - comma - 1);
    bool may_be_thousands = decimals == 3 && *spelling.data != '0';
    if (spelling.size > sizeof copy || !decimals || may_be_thousands) return false;
    memcpy(copy, spelling.data, spelling.size);
    copy[comma - spelling.data] = '.';
    return read_double((text){copy, spelling.size}, number);
}

static token read_token(text spelling) {
    token cell = {TOKEN_NUMBER, 0, spelling};
    char only = spelling.size == 1 ? ascii_lower(*spelling.data) : 0;
    if (!spelling.size)
        cell.kind = TOKEN_BLANK;
    else if (only == '#' || only == '@' || only == 'x')
        cell.kind = TOKEN_WALL;
    else if (only == '.')
        cell.kind = TOKEN_GROUND;
    else if (read_number(spelling, &cell.number))
        return cell;
    else if (text_is_any_case(spelling, "true") || text_is_any_case(spelling, "false"))
        cell.number = spelling.size == strlen("true");
    else
        cell.kind = TOKEN_OTHER;
    return cell;
}

row_reader row_open(text line, char separator) {
    if (separator == ' ') line = text_trim(line);
    return (row_reader){line, separator, !line.size};
}

static text cut_cell(row_reader *r) {
    size_t size = 0;
    for (bool is_quoted = false; size < r->rest.size; size++) {
        char c = r->rest.data[size];
        if (c == r->separator && !is_quoted) break;
        is_quoted ^= c == '"';
    }
    text cell = text_trim((text){r->rest.data, size});
    r->is_done = size == r->rest.size;
    size += !r->is_done;
    r->rest = (text){r->rest.data + size, r->rest.size - size};
    if (r->separator == ' ') r->rest = text_trim(r->rest);
    bool has_quotes = cell.size > 1 && *cell.data == '"' && cell.data[cell.size - 1] == '"';
    return has_quotes ? text_trim((text){cell.data + 1, cell.size - 2}) : cell;
}

static text cut_character(row_reader *r) {
    text cell = {r->rest.data, 1};
    r->rest = (text){r->rest.data + 1, r->rest.size - 1};
    r->is_done = !r->rest.size;
    return text_trim(cell);
}

bool row_next(row_reader *r, token *cell) {
    if (r->is_done) return false;
    *cell = read_token(r->separator ? cut_cell(r) : cut_character(r));
    return true;
}

// Between nothing but walls, spaces are ground and not separators.
static bool is_row(text line, char separator) {
    size_t cells = 0, filled = 0, walls = 0;
    token cell;
    for (row_reader r = row_open(line, separator); row_next(&r, &cell); cells++) {
        if (cell.kind == TOKEN_OTHER) return false;
        filled += cell.kind != TOKEN_BLANK;
        walls += cell.kind == TOKEN_WALL;
    }
    return filled && (cells > 1 || !separator) && (separator != ' ' || walls < filled);
}

// "1 0 1" and "# # #" are characters too, so a line that spaces can separate counts for more.
static size_t score(text file, char separator) {
    size_t points = 0;
    for (int lines = 0; file.size && lines < SAMPLE_LINES;) {
        text line = next_line(&file);
        lines += text_trim(line).size > 0;
        if (is_row(line, separator)) points += separator == ' ' ? 3 : 1;
    }
    return points;
}

bool find_separator(text file, char *separator) {
    static const char choices[] = {'\t', ';', '|', ',', ' ', NO_SEPARATOR};
    size_t best = 0;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        size_t points = score(file, choices[i]);
        if (points <= best) continue;
        best = points;
        *separator = choices[i];
    }
    return best > 0;
}
