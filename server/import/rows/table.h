// The table reader, for formats that hold rows of cells in some other wrapping.
#pragma once

#include "import/importer.h"

// Reads lines that have no title, and makes them the import's result.
bool read_table_rows(importer *im, text rows, char separator);
