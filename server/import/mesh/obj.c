// Wavefront OBJ: the vertices and faces, as a mesh. Everything else in the file is passed over.
#include <float.h>
#include <math.h>

#include "codec/message.h"
#include "codec/number.h"
#include "import/mesh/polygon.h"

enum { LINES_BETWEEN_CHECKS = 4096 };

// The file is read twice: to count, with `mesh` holding no arrays, and then to fill.
typedef struct reader {
    importer *im;
    Navd__V1__Mesh *mesh;
    size_t line, vertices, indices;
    size_t polygon_count;
    struct polygon {
        size_t first_index, corners;
    } * polygons; // the faces with more than three corners
} reader;

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\\';
}

static text next_word(text *rest) {
    size_t start = 0, end;
    while (start < rest->size && is_blank(rest->data[start])) start++;
    for (end = start; end < rest->size && !is_blank(rest->data[end]);) end++;
    text word = {rest->data + start, end - start};
    *rest = (text){rest->data + end, rest->size - end};
    return word;
}

// Lines end in LF, CR or both.
static text cut_line(text *rest) {
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r') size++;
    text line = {rest->data, size};
    *rest = (text){rest->data + size, rest->size - size};
    text_skip(rest, "\r");
    text_skip(rest, "\n");
    return line;
}

// A line that ends in a backslash goes on in the next. The comment is left out.
static text next_statement(text *rest, size_t *line) {
    const char *start = rest->data;
    text last;
    do {
        last = cut_line(rest);
        ++*line;
    } while (rest->size && last.size && last.data[last.size - 1] == '\\' && *start != '#');
    return text_cut(&(text){start, (size_t)(last.data - start) + last.size}, '#');
}

static bool read_vertex(reader *r, text rest) {
    for (size_t i = 0; r->mesh->vertices && i < 3; i++) {
        text word = next_word(&rest);
        double value;
        if (!read_double(word, &value) || fabs(value) > FLT_MAX)
            return fail_invalid(r->im->error, "line %zu: has \"%.*s\" where a coordinate must be",
                                r->line, TEXT_QUOTE(word));
        r->mesh->vertices[3 * r->vertices + i] = (float)value;
    }
    r->vertices++;
    return true;
}

// Vertices count from 1, or back from the last one read.
static bool read_index(const reader *r, text word, uint32_t *index) {
    text number = text_cut(&(text){word.data, word.size}, '/');
    bool is_relative = text_skip(&number, "-");
    uint64_t value, most = is_relative ? r->vertices : r->mesh->n_vertices / 3;
    if (!text_to_unsigned(number, &value) || value < 1 || value > most)
        return fail_invalid(r->im->error, "line %zu: \"%.*s\" is not one of the %zu vertices",
                            r->line, TEXT_QUOTE(word), (size_t)most);
    *index = (uint32_t)(is_relative ? most - value : value - 1);
    return true;
}

// A polygon becomes a fan of triangles, which is mended later if it is concave.
static bool read_face(reader *r, text rest) {
    uint32_t *out = r->mesh->indices, fan[3] = {0};
    size_t count = 0, first_index = r->indices;
    for (text word; (word = next_word(&rest)).size; count++) {
        fan[1] = fan[2];
        if (out && !read_index(r, word, &fan[count ? 2 : 0])) return false;
        if (count < 2) continue;
        if (out) memcpy(out + r->indices, fan, sizeof fan);
        r->indices += 3;
    }
    if (out && count > 3) r->polygons[r->polygon_count] = (struct polygon){first_index, count};
    r->polygon_count += count > 3;
    return count >= 3 ||
           fail_invalid(r->im->error, "line %zu: a face needs 3 vertices, not %zu", r->line, count);
}

static bool read_statements(reader *r) {
    r->line = r->vertices = r->indices = r->polygon_count = 0;
    for (text rest = r->im->file; rest.size;) {
        text statement = next_statement(&rest, &r->line), keyword = next_word(&statement);
        if (text_is(keyword, "v") && !read_vertex(r, statement)) return false;
        if (text_is(keyword, "f") && !read_face(r, statement)) return false;
        if (r->line % LINES_BETWEEN_CHECKS == 0 && !importer_charge(r->im, 0)) return false;
    }
    return true;
}

static bool read_obj(importer *im) {
    if (im->options->invert)
        return fail_invalid(im->error, "invert: is not an option of this format");
    Navd__V1__Mesh *mesh = message_create(im->result, &navd__v1__mesh__descriptor);
    reader r = {.im = im, .mesh = mesh};
    if (!mesh) return fail_memory(im->error);
    if (!read_statements(&r) || !importer_charge(im, (3 * r.vertices + r.indices) * sizeof(float)))
        return false;
    mesh->n_vertices = 3 * r.vertices;
    mesh->n_indices = r.indices;
    mesh->vertices = arena_array(im->result, mesh->n_vertices, sizeof *mesh->vertices);
    mesh->indices = arena_array(im->result, mesh->n_indices, sizeof *mesh->indices);
    if (!mesh->vertices || !mesh->indices) return fail_memory(im->error);
    r.polygons = importer_allocate(im, r.polygon_count + 1, sizeof *r.polygons);
    if (!r.polygons || !read_statements(&r)) return false;
    for (const struct polygon *each = r.polygons; each < r.polygons + r.polygon_count; each++)
        if (!mend_concave_fan(im, mesh->vertices, mesh->indices + each->first_index, each->corners))
            return false;
    if (!r.indices) mesh->n_vertices = 0;
    im->map->mesh = mesh;
    explain_mesh(im);
    return true;
}

// An OBJ file's first vertex may follow comments, and statements that name things.
static bool recognises(const importer *im) {
    static const char *const openers[] = {"", "o", "g", "s", "mtllib", "usemtl", "vn", "vt"};
    size_t line = 0;
    for (text rest = im->file; rest.size;) {
        text statement = next_statement(&rest, &line), keyword = next_word(&statement);
        if (text_is(keyword, "v")) return read_double(next_word(&statement), &(double){0});
        bool is_opener = false;
        for (size_t i = 0; i < COUNT_OF(openers); i++) is_opener |= text_is(keyword, openers[i]);
        if (!is_opener) return false;
    }
    return false;
}

const map_format obj_format = {"OBJ", "obj", OPTION_TERRAIN | OPTION_MESH, recognises, read_obj};
