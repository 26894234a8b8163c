// Writes a raster as a PNG file, some rows at a time.
#pragma once

#include "base/buffer.h"
#include "draw/raster.h"

// Starts as {.file.memory = ...}, and must not move. `file.failed` is set if memory runs out.
typedef struct png_writer {
    buffer file;
    struct png_struct_def *png;
    struct png_info_def *info;
    int32_t rows_done;
} png_writer;

// Returns true once the file is whole, or has failed.
bool png_writer_step(png_writer *w, const raster *image, int32_t rows);
void png_writer_free(png_writer *w);
