// PNG images. libpng turns every colour type into 16-bit RGBA, a row at a time. Samples are taken
// as they are stored, with no gamma, and what is transparent lies on white.
#include <math.h>
#include <png.h>

#include "import/canvas.h"

enum { WHITE = 0xffff, PIXEL_SIZE = 8, DEFAULT_HEIGHT_SCALE = 255 };

typedef struct png_reader {
    importer *im;
    canvas canvas;
    float *heights; // NULL unless it is a heightmap
    double height_scale;
    text rest;
    png_structp png;
    png_infop info;
} png_reader;

static void *allocate(png_structp png, png_alloc_size_t size) {
    importer *im = png_get_mem_ptr(png);
    void *block = nav_alloc(im->memory, size);
    if (!block) importer_fail_memory(im);
    return block;
}

static void release(png_structp png, void *block) {
    (void)png;
    nav_free(block);
}

static void on_error(png_structp png, const char *problem) {
    fail_invalid(png_get_error_ptr(png), "the file is damaged: %s", problem);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *problem) {
    (void)png, (void)problem;
}

static void read_bytes(png_structp png, png_bytep out, size_t size) {
    text *rest = png_get_io_ptr(png);
    if (size > rest->size) png_error(png, "it is cut short");
    memcpy(out, rest->data, size);
    *rest = (text){rest->data + size, rest->size - size};
}

static cell_brush brush_for(const png_reader *reader, uint32_t grey) {
    if (!reader->canvas.costs) return grey <= WHITE / 2 ? WALL_BRUSH : (cell_brush){0};
    return (cell_brush){.has_cost = true,
                        .cost = grey ? fminf((float)WHITE / (float)grey, NAV_MAX_COST) : 0};
}

static void read_pixel(png_reader *reader, size_t index, const uint8_t *pixel) {
    uint64_t channel[4];
    for (size_t i = 0; i < 4; i++) channel[i] = (uint64_t)pixel[2 * i] << 8 | pixel[2 * i + 1];
    uint64_t grey = (299 * channel[0] + 587 * channel[1] + 114 * channel[2] + 500) / 1000;
    uint32_t on_white = (uint32_t)(WHITE - (WHITE - grey) * channel[3] / WHITE);
    if (reader->heights)
        reader->heights[index] =
            channel[3] > WHITE / 2 ? (float)((double)grey * reader->height_scale / WHITE) : NAN;
    else
        canvas_paint_cell(&reader->canvas, index, brush_for(reader, on_white));
}

// An interlaced image comes as seven smaller ones, whose pixels are spread out.
static bool read_pass(png_reader *reader, int pass, uint8_t *pixels) {
    bool is_interlaced = png_get_interlace_type(reader->png, reader->info) != PNG_INTERLACE_NONE;
    int cols = reader->canvas.area.cols, rows = reader->canvas.area.rows;
    int first_col = is_interlaced ? PNG_PASS_START_COL(pass) : 0;
    int first_row = is_interlaced ? PNG_PASS_START_ROW(pass) : 0;
    int col_step = is_interlaced ? PNG_PASS_COL_OFFSET(pass) : 1;
    int row_step = is_interlaced ? PNG_PASS_ROW_OFFSET(pass) : 1;
    if (first_col >= cols || (pass && !is_interlaced)) return true;
    for (int row = first_row; row < rows; row += row_step) {
        png_read_row(reader->png, pixels, NULL);
        const uint8_t *pixel = pixels;
        for (int col = first_col; col < cols; col += col_step, pixel += PIXEL_SIZE)
            read_pixel(reader, (size_t)(row * cols + col), pixel);
        if (!importer_charge(reader->im, 0)) return false;
    }
    return true;
}

static bool prepare_heights(png_reader *reader) {
    importer *im = reader->im;
    reader->height_scale =
        im->options->has_height_scale_case ? im->options->height_scale : DEFAULT_HEIGHT_SCALE;
    if (im->options->invert)
        return fail_invalid(im->error,
                            "invert: is not for heights; a negative heightScale turns them over");
    if (fabs(reader->height_scale) > NAV_MAX_HEIGHT)
        return fail_invalid(im->error, "heightScale: is %g, but must be within %g of zero",
                            reader->height_scale, NAV_MAX_HEIGHT);
    size_t count = (size_t)reader->canvas.area.cols * (size_t)reader->canvas.area.rows;
    im->map->heights = reader->heights = arena_array(im->result, count, sizeof *reader->heights);
    importer_explain(im, "black is at height 0 and white at %g; transparent pixels have no floor",
                     reader->height_scale);
    return reader->heights || fail_memory(im->error);
}

static bool prepare(png_reader *reader) {
    const Navd__V1__ImportGridRequest *given = reader->im->options;
    if (given->image == NAVD__V1__IMPORT_GRID_REQUEST__IMAGE__HEIGHT)
        return prepare_heights(reader);
    if (given->has_height_scale_case || given->has_max_step_case || given->has_max_slope_case ||
        given->has_min_height_case || given->slope_penalty != 0)
        return fail_invalid(reader->im->error, "options about heights need image=HEIGHT");
    bool has_costs = given->image == NAVD__V1__IMPORT_GRID_REQUEST__IMAGE__COST;
    importer_explain(reader->im,
                     has_costs ? "black is a wall, white costs 1, and half as bright costs double"
                               : "walls are the pixels darker than half");
    return !has_costs || canvas_keep_costs(&reader->canvas);
}

static bool decode(png_reader *reader) {
    importer *im = reader->im;
    png_set_read_fn(reader->png, &reader->rest, read_bytes);
    png_set_user_limits(reader->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Text and colour profiles are compressed too, and could be decompression bombs.
    png_set_keep_unknown_chunks(reader->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_benign_errors(reader->png, true);
    png_read_info(reader->png, reader->info);
    bounds extent = {0, 0, png_get_image_width(reader->png, reader->info),
                     png_get_image_height(reader->png, reader->info)};
    if (!canvas_open(&reader->canvas, im, extent) ||
        !importer_charge(im, png_get_rowbytes(reader->png, reader->info) * (size_t)extent.bottom))
        return false;
    uint8_t *pixels = importer_allocate(im, (size_t)extent.right, PIXEL_SIZE);
    if (!pixels || !prepare(reader)) return false;
    png_set_expand_16(reader->png);
    png_set_gray_to_rgb(reader->png);
    png_set_add_alpha(reader->png, WHITE, PNG_FILLER_AFTER);
    png_read_update_info(reader->png, reader->info);
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
        if (!read_pass(reader, pass, pixels)) return false;
    png_read_end(reader->png, NULL);
    canvas_finish(&reader->canvas);
    return true;
}

static bool decode_or_jump(png_reader *reader) {
    if (setjmp(png_jmpbuf(reader->png))) return false;
    return decode(reader);
}

static bool read_image(importer *im) {
    // The signature goes on with CR LF, so that a file whose line ends were stripped can be told.
    if (text_skip(&(text){im->file.data, im->file.size}, "\x89PNG\x1a"))
        return fail_invalid(im->error, "it was sent as text; with curl, use --data-binary, not -d");
    png_reader reader = {im, .rest = im->file};
    reader.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, im->error, on_error, on_warning,
                                          im, allocate, release);
    reader.info = png_create_info_struct(reader.png);
    bool ok = reader.info ? decode_or_jump(&reader) : importer_fail_memory(im);
    png_destroy_read_struct(&reader.png, &reader.info, NULL);
    return ok;
}

static bool recognises(const importer *im) {
    text file = im->file;
    return text_skip(&file, "\x89PNG");
}

const map_format png_format = {"PNG", "png", OPTION_IMAGE | OPTION_TERRAIN, recognises, read_image};
