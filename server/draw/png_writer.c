#include "draw/png_writer.h"

#include <png.h>

enum { COMPRESSION_LEVEL = 3 };

static void *allocate(png_structp png, png_alloc_size_t size) {
    return nav_alloc(png_get_mem_ptr(png), size);
}

static void release(png_structp png, void *block) {
    (void)png;
    nav_free(block);
}

static void on_warning(png_structp png, const char *problem) {
    (void)png, (void)problem;
}

static void on_error(png_structp png, const char *problem) {
    (void)problem;
    png_longjmp(png, 1);
}

static void append(png_structp png, png_bytep data, size_t size) {
    buffer_append(png_get_io_ptr(png), data, size);
}

static void flush(png_structp png) {
    (void)png;
}

static void write_rows(png_writer *w, const raster *image, int32_t rows) {
    if (!w->rows_done) {
        png_set_write_fn(w->png, &w->file, append, flush);
        png_set_IHDR(w->png, w->info, (png_uint_32)image->width, (png_uint_32)image->height, 8,
                     PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, 0, 0);
        png_set_filter(w->png, 0, PNG_FILTER_NONE);
        png_set_compression_level(w->png, COMPRESSION_LEVEL);
        png_write_info(w->png, w->info);
    }
    for (; rows-- && w->rows_done < image->height; w->rows_done++)
        png_write_row(w->png, image->pixels + (size_t)w->rows_done * (size_t)image->width * 3);
    if (w->rows_done == image->height) png_write_end(w->png, NULL);
}

bool png_writer_step(png_writer *w, const raster *image, int32_t rows) {
    if (!w->png) {
        w->png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning,
                                           w->file.memory, allocate, release);
        w->info = png_create_info_struct(w->png);
    }
    if (!w->info) return w->file.failed = true;
    if (setjmp(png_jmpbuf(w->png))) return w->file.failed = true;
    write_rows(w, image, rows);
    return w->file.failed || w->rows_done == image->height;
}

void png_writer_free(png_writer *w) {
    png_destroy_write_struct(&w->png, &w->info);
    buffer_free(&w->file);
}
