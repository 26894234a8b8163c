// The cells of one line of a table or of a drawing in text.
#pragma once

#include "base/text.h"

// As a separator: every character is a cell.
enum { NO_SEPARATOR = '\0' };

typedef enum token_kind {
    TOKEN_BLANK,
    TOKEN_WALL,
    TOKEN_GROUND,
    TOKEN_NUMBER,
    TOKEN_OTHER
} token_kind;

typedef struct token {
    token_kind kind;
    double number;
    text spelling;
} token;

typedef struct row_reader {
    text rest;
    char separator;
    bool is_done;
} row_reader;

// Cuts off a line that ends in LF, CRLF or CR.
text next_line(text *rest);

row_reader row_open(text line, char separator);
bool row_next(row_reader *r, token *cell);

// Finds the separator that makes the most of a file's first lines into cells. False if none does.
bool find_separator(text file, char *separator);
