// PNG images. libpng turns every colour type into 16-bit RGBA, a row at a time. Samples are taken
// as they are stored, with no gamma, and what is transparent lies on white.
#include <math.h>
#include <png.h>

#include "import/canvas.h"

enum { WHITE = 0xffff, PIXEL_SIZE = 8, USUAL_HEIGHT_SCALE = 255 };

typedef struct image {
    importer *im;
    canvas canvas;
    float *heights; // NULL unless it is a heightmap
    double height_scale;
    text rest;
    png_structp png;
    png_infop info;
} image;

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

static void supply(png_structp png, png_bytep out, size_t size) {
    text *rest = png_get_io_ptr(png);
    if (size > rest->size) png_error(png, "it is cut short");
    memcpy(out, rest->data, size);
    *rest = (text){rest->data + size, rest->size - size};
}

static brush brush_for(const image *in, uint32_t grey) {
    if (!in->canvas.costs) return grey <= WHITE / 2 ? WALL_BRUSH : (brush){0};
    return (brush){.has_cost = true,
                   .cost = grey ? fminf((float)WHITE / (float)grey, NAV_MAX_COST) : 0};
}

static void read_pixel(image *in, size_t index, const uint8_t *pixel) {
    uint64_t channel[4];
    for (size_t i = 0; i < 4; i++) channel[i] = (uint64_t)pixel[2 * i] << 8 | pixel[2 * i + 1];
    uint64_t grey = (299 * channel[0] + 587 * channel[1] + 114 * channel[2] + 500) / 1000;
    uint32_t on_white = (uint32_t)(WHITE - (WHITE - grey) * channel[3] / WHITE);
    if (in->heights)
        in->heights[index] =
            channel[3] > WHITE / 2 ? (float)((double)grey * in->height_scale / WHITE) : NAN;
    else
        canvas_paint_cell(&in->canvas, index, brush_for(in, on_white));
}

// An interlaced image comes as seven smaller ones, whose pixels are spread out.
static bool read_pass(image *in, int pass, uint8_t *pixels) {
    bool is_spread = png_get_interlace_type(in->png, in->info) != PNG_INTERLACE_NONE;
    int cols = in->canvas.area.cols, rows = in->canvas.area.rows;
    int first_col = is_spread ? PNG_PASS_START_COL(pass) : 0;
    int first_row = is_spread ? PNG_PASS_START_ROW(pass) : 0;
    int col_step = is_spread ? PNG_PASS_COL_OFFSET(pass) : 1;
    int row_step = is_spread ? PNG_PASS_ROW_OFFSET(pass) : 1;
    if (first_col >= cols || (pass && !is_spread)) return true;
    for (int row = first_row; row < rows; row += row_step) {
        png_read_row(in->png, pixels, NULL);
        const uint8_t *pixel = pixels;
        for (int col = first_col; col < cols; col += col_step, pixel += PIXEL_SIZE)
            read_pixel(in, (size_t)(row * cols + col), pixel);
        if (!importer_spend(in->im, 0)) return false;
    }
    return true;
}

static bool prepare_heights(image *in) {
    importer *im = in->im;
    in->height_scale =
        im->options->has_height_scale_case ? im->options->height_scale : USUAL_HEIGHT_SCALE;
    if (im->options->invert)
        return fail_invalid(im->error,
                            "invert: is not for heights; a negative heightScale turns them over");
    if (fabs(in->height_scale) > NAV_MAX_HEIGHT)
        return fail_invalid(im->error, "heightScale: is %g, but must be within %g of zero",
                            in->height_scale, NAV_MAX_HEIGHT);
    size_t count = (size_t)in->canvas.area.cols * (size_t)in->canvas.area.rows;
    im->map->heights = in->heights = arena_array(im->result, count, sizeof *in->heights);
    importer_explain(im, "black is at height 0 and white at %g; transparent pixels have no floor",
                     in->height_scale);
    return in->heights || fail_memory(im->error);
}

static bool prepare(image *in) {
    const Navd__V1__ImportGridRequest *given = in->im->options;
    if (given->image == NAVD__V1__IMPORT_GRID_REQUEST__IMAGE__HEIGHT) return prepare_heights(in);
    if (given->has_height_scale_case || given->has_max_step_case || given->has_max_slope_case ||
        given->has_min_height_case || given->slope_penalty != 0)
        return fail_invalid(in->im->error, "options about heights need image=HEIGHT");
    bool has_costs = given->image == NAVD__V1__IMPORT_GRID_REQUEST__IMAGE__COST;
    importer_explain(in->im, has_costs
                                 ? "black is a wall, white costs 1, and half as bright costs double"
                                 : "walls are the pixels darker than half");
    return !has_costs || canvas_keep_costs(&in->canvas);
}

static bool decode(image *in) {
    importer *im = in->im;
    png_set_read_fn(in->png, &in->rest, supply);
    png_set_user_limits(in->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Text and colour profiles are compressed too, and could be bombs.
    png_set_keep_unknown_chunks(in->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_benign_errors(in->png, true);
    png_read_info(in->png, in->info);
    bounds extent = {0, 0, png_get_image_width(in->png, in->info),
                     png_get_image_height(in->png, in->info)};
    if (!canvas_open(&in->canvas, im, extent) ||
        !importer_spend(im, png_get_rowbytes(in->png, in->info) * (size_t)extent.bottom))
        return false;
    uint8_t *pixels = importer_allocate(im, (size_t)extent.right, PIXEL_SIZE);
    if (!pixels || !prepare(in)) return false;
    png_set_expand_16(in->png);
    png_set_gray_to_rgb(in->png);
    png_set_add_alpha(in->png, WHITE, PNG_FILLER_AFTER);
    png_read_update_info(in->png, in->info);
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
        if (!read_pass(in, pass, pixels)) return false;
    png_read_end(in->png, NULL);
    canvas_finish(&in->canvas);
    return true;
}

static bool decode_or_jump(image *in) {
    if (setjmp(png_jmpbuf(in->png))) return false;
    return decode(in);
}

static bool read_image(importer *im) {
    image in = {im, .rest = im->file};
    in.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, im->error, on_error, on_warning, im,
                                      allocate, release);
    in.info = png_create_info_struct(in.png);
    bool ok = in.info ? decode_or_jump(&in) : importer_fail_memory(im);
    png_destroy_read_struct(&in.png, &in.info, NULL);
    return ok;
}

static bool recognises(const importer *im) {
    text file = im->file;
    return text_skip(&file, "\x89PNG");
}

const map_format png_format = {"PNG", "png", OPTION_IMAGE | OPTION_RELIEF, recognises, read_image};
