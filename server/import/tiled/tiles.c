// Tiled's tile layers, in every encoding. A block is a finite layer or one chunk of an infinite
// one. Its size is declared, and nothing is ever unpacked past that.
#define ZLIB_CONST
#define ZSTD_STATIC_LINKING_ONLY
#include <math.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "codec/base64.h"
#include "import/tiled/tiled.h"

enum { DETECT_ZLIB_OR_GZIP = 32, BLOCK_WORK = 1024 };

typedef struct block {
    const cJSON *node;
    double col, row;
    size_t cols, rows;
} block;

static const cJSON *first_block(const tiled_layer *layer) {
    const cJSON *chunks = member(layer->node, "chunks");
    return chunks ? chunks->child : layer->node;
}

#define EACH_BLOCK(each, layer)                                                                    \
    for (const cJSON *each = first_block(layer); each; /* NOLINT */                                \
         (each) = (each) == (layer)->node ? NULL : (each)->next)

// An empty layer of an infinite map has no chunks, and may have no data.
static block read_block(tiled_map *m, const tiled_layer *layer, const cJSON *node) {
    importer *im = m->im;
    double cols = member_number(im, node, "width", m->canvas.area.cols);
    double rows = member_number(im, node, "height", m->canvas.area.rows);
    block b = {node, member_number(im, node, "x", 0), member_number(im, node, "y", 0), 0, 0};
    if (node == layer->node && !*member_string(node, "data") &&
        node_is_true(member(im->document, "infinite")))
        return b;
    if (cols >= 0 && cols <= NAV_MAX_SIDE && rows >= 0 && rows <= NAV_MAX_SIDE)
        return (block){node, b.col, b.row, (size_t)cols, (size_t)rows};
    fail_invalid(im->error, "layer \"%.64s\" is %g by %g cells, but a side is at most %d",
                 layer->path, cols, rows, NAV_MAX_SIDE);
    return b;
}

// Offsets count in whole cells, so that nudging a layer by a few pixels does not grow the grid.
bounds tile_layer_extent(tiled_map *m, const tiled_layer *layer) {
    bounds extent = {0};
    EACH_BLOCK(node, layer) {
        block b = read_block(m, layer, node);
        double left = b.col + trunc(layer->offset.x), top = b.row + trunc(layer->offset.y);
        extent =
            bounds_union(extent, (bounds){left, top, left + (double)b.cols, top + (double)b.rows});
    }
    return extent;
}

bool charge_tile_layer(tiled_map *m, const tiled_layer *layer) {
    EACH_BLOCK(node, layer) {
        block b = read_block(m, layer, node);
        if (!importer_charge(m->im, BLOCK_WORK + b.cols * b.rows * sizeof(uint32_t))) return false;
    }
    return !m->im->error->code;
}

// Unpacking

static bool check_size(importer *im, size_t got, size_t size) {
    if (got > size)
        return fail_invalid(im->error, "its data holds more than its %zu cells", size / 4);
    return got == size ||
           fail_invalid(im->error, "its data is cut short, at %zu of %zu cells", got / 4, size / 4);
}

static void *allocate_for_zlib(void *memory, unsigned count, unsigned size) {
    return nav_alloc(memory, (size_t)count * size);
}

static void *allocate_for_zstd(void *memory, size_t size) {
    return nav_alloc(memory, size);
}

static void release(void *memory, void *piece) {
    (void)memory;
    nav_free(piece);
}

static bool unpack_zlib(importer *im, text packed, void *out, size_t size) {
    z_stream stream = {.next_in = (const Bytef *)packed.data,
                       .avail_in = (uInt)packed.size,
                       .next_out = out,
                       .avail_out = (uInt)size,
                       .zalloc = allocate_for_zlib,
                       .zfree = release,
                       .opaque = im->memory};
    int status = inflateInit2(&stream, MAX_WBITS + DETECT_ZLIB_OR_GZIP);
    if (status == Z_OK) status = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR) return importer_fail_memory(im);
    if (status == Z_STREAM_END) return check_size(im, stream.total_out, size);
    if (status == Z_BUF_ERROR && stream.avail_in) return check_size(im, SIZE_MAX, size);
    return fail_invalid(im->error, "its compressed data is %s",
                        status == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool unpack_zstd(importer *im, text packed, void *out, size_t size) {
    ZSTD_DCtx *context =
        ZSTD_createDCtx_advanced((ZSTD_customMem){allocate_for_zstd, release, im->memory});
    if (!context) return importer_fail_memory(im);
    size_t got = ZSTD_decompressDCtx(context, out, size, packed.data, packed.size);
    ZSTD_freeDCtx(context);
    if (!ZSTD_isError(got) || ZSTD_getErrorCode(got) == ZSTD_error_dstSize_tooSmall)
        return check_size(im, got, size);
    return fail_invalid(im->error, "its compressed data is damaged or cut short");
}

static bool unpack(importer *im, const char *compression, text packed, void *out, size_t size) {
    if (!strcasecmp(compression, "zlib") || !strcasecmp(compression, "gzip"))
        return unpack_zlib(im, packed, out, size);
    if (!strcasecmp(compression, "zstd")) return unpack_zstd(im, packed, out, size);
    if (*compression)
        return fail_invalid(im->error, "its compression is \"%.32s\", not zlib, gzip or zstd",
                            compression);
    if (packed.size == size) memcpy(out, packed.data, size);
    return check_size(im, packed.size, size);
}

static bool read_base64(importer *im, const char *compression, text data, void *out, size_t size) {
    char *packed = nav_alloc(im->memory, data.size);
    if (!packed) return importer_fail_memory(im);
    size_t used = 0;
    for (size_t i = 0; i < data.size; i++)
        if ((unsigned char)data.data[i] > ' ') packed[used++] = data.data[i];
    bool ok = base64_read_in_place(packed, &used)
                  ? unpack(im, compression, (text){packed, used}, out, size)
                  : fail_invalid(im->error, "its data is not base64");
    nav_free(packed);
    return ok;
}

typedef struct data_format {
    const char *encoding, *compression;
} data_format;

static bool read_gids(importer *im, data_format format, block b, uint32_t *gids) {
    text data = text_of(member_string(b.node, "data"));
    if (!strcasecmp(format.encoding, "base64"))
        return read_base64(im, format.compression, data, gids, b.cols * b.rows * sizeof *gids);
    if (*format.encoding && strcasecmp(format.encoding, "csv") != 0)
        return fail_invalid(im->error, "its encoding is \"%.32s\", not csv or base64",
                            format.encoding);
    return read_number_list(im, data, gids, b.cols * b.rows);
}

// Painting

// Fills in what the pass needs to know of a tile, and returns the brush for its whole cell.
static cell_brush look_up_tile(tiled_map *m, const tiled_layer *layer, uint32_t gid,
                               placed_tile *tile) {
    *tile = (placed_tile){.gid = gid, .global_id = gid, .properties = layer->properties};
    if (!gid) return (cell_brush){0};
    if (pass_reads_properties(m)) {
        tile->set = find_tileset(m, gid);
        cell_properties own = tile_properties(m, tile->set, gid, true);
        tile->properties = inherit_properties(own, layer->properties);
        tile->has_turning_exits = own.has_exits;
        tile->shapes = tile_shapes(m, tile->set, gid, tile->properties);
    }
    cell_brush brush = choose_brush(m, gid, tile->properties);
    if (brush.set && !m->has_large_walls) m->has_large_walls = is_large_tile(m, gid);
    return brush;
}

// A layer's offset moves a hexagonal tile to the cell that then holds its centre.
static bool paint_hexagon(tiled_map *m, const tiled_layer *layer, const placed_tile *tile,
                          nav_point place, cell_brush brush) {
    nav_layout layout = m->canvas.hexagons.layout;
    bool is_odd = fabs(fmod(nav_shifts_cols(layout) ? place.x : place.y, 2)) == 1;
    nav_point first = nav_cell_centre(layout, (nav_cell){is_odd, is_odd});
    nav_point centre = {place.x + first.x - is_odd + layer->offset.x,
                        place.y + first.y - is_odd + layer->offset.y};
    if (brush_paints(brush)) canvas_paint_hexagon(&m->canvas, centre, brush);
    return !tile->shapes || paint_shapes_in_cell(m, tile, centre);
}

static bool paint_block(tiled_map *m, const tiled_layer *layer, block b, const uint32_t *gids) {
    placed_tile tile = {0};
    cell_brush brush = {0};
    for (size_t row = 0; row < b.rows; row++) {
        for (size_t col = 0; col < b.cols; col++, gids++) {
            uint32_t gid = *gids & GID_MASK;
            if (gid != tile.gid) brush = look_up_tile(m, layer, gid, &tile);
            if (!brush_paints(brush) && !tile.shapes) continue;
            if (m->canvas.hexagons.layout) {
                nav_point place = {b.col + (double)col, b.row + (double)row};
                if (!paint_hexagon(m, layer, &tile, place, brush)) return false;
                continue;
            }
            double x = b.col + layer->offset.x + (double)col,
                   y = b.row + layer->offset.y + (double)row;
            tile.flips = *gids - gid;
            if (tile.has_turning_exits)
                brush.exits = turn_exits(m, tile.properties.exits, tile.flips, (nav_point){1, 0});
            if (brush_paints(brush))
                canvas_paint_box(&m->canvas, (bounds){x, y, x + 1, y + 1}, brush);
            if (tile.shapes && !paint_shapes_in_cell(m, &tile, (nav_point){x, y})) return false;
        }
        if (m->im->error->code || !importer_charge(m->im, 0)) return false;
    }
    return true;
}

bool paint_tile_layer(tiled_map *m, const tiled_layer *layer) {
    data_format format = {member_string(layer->node, "encoding"),
                          member_string(layer->node, "compression")};
    EACH_BLOCK(node, layer) {
        block b = read_block(m, layer, node);
        if (!b.cols || !b.rows) continue;
        uint32_t *gids = nav_alloc(m->im->memory, b.cols * b.rows * sizeof *gids);
        if (!gids) return importer_fail_memory(m->im);
        bool ok = read_gids(m->im, format, b, gids) && paint_block(m, layer, b, gids);
        nav_free(gids);
        if (!ok) return false;
    }
    return true;
}
