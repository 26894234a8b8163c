// Reads Tiled's XML (maps, tilesets and templates) into the shape of its JSON.
#include <expat.h>

#include "base/buffer.h"
#include "codec/codec.h"
#include "import/document.h"

enum { FEED_SIZE = 1 << 20 };

typedef enum placement {
    AS_ITEM,   // an object in the parent's list `key`
    AS_MEMBER, // the parent's object `key`
    AS_PARENT, // its attributes and children are the parent's
    AS_GID,    // one more number of the parent's data
} placement;

typedef struct element_rule {
    const char *parents; // each between spaces
    const char *name;
    placement placement;
    const char *key, *type;
} element_rule;

// Any other element is skipped, with all that is in it.
static const element_rule rules[] = {
    {" data chunk ", "tile", AS_GID, NULL, NULL},
    {" map group ", "layer", AS_ITEM, "layers", "tilelayer"},
    {" map group ", "objectgroup", AS_ITEM, "layers", "objectgroup"},
    {" map group ", "imagelayer", AS_ITEM, "layers", "imagelayer"},
    {" map group ", "group", AS_ITEM, "layers", "group"},
    {" map ", "tileset", AS_ITEM, "tilesets", NULL},
    {" tileset ", "tile", AS_ITEM, "tiles", NULL},
    {" tileset tile imagelayer ", "image", AS_MEMBER, "image", NULL},
    {" tileset ", "tileoffset", AS_MEMBER, "tileoffset", NULL},
    {" tileset ", "grid", AS_MEMBER, "grid", NULL},
    {" tile ", "objectgroup", AS_MEMBER, "objectgroup", NULL},
    {" layer ", "data", AS_PARENT, NULL, NULL},
    {" data ", "chunk", AS_ITEM, "chunks", NULL},
    {" objectgroup ", "object", AS_ITEM, "objects", NULL},
    {" template ", "object", AS_MEMBER, "object", NULL},
    {" template ", "tileset", AS_MEMBER, "tileset", NULL},
    {" object ", "ellipse", AS_MEMBER, "ellipse", NULL},
    {" object ", "capsule", AS_MEMBER, "capsule", NULL},
    {" object ", "point", AS_MEMBER, "point", NULL},
    {" object ", "text", AS_MEMBER, "text", NULL},
    {" object ", "polygon", AS_MEMBER, "polygon", NULL},
    {" object ", "polyline", AS_MEMBER, "polyline", NULL},
    {" layer objectgroup group tileset tile object property ", "properties", AS_PARENT, NULL, NULL},
    {" properties ", "property", AS_ITEM, "properties", NULL},
};

typedef struct open_element {
    const char *name;
    cJSON *node;
} open_element;

typedef struct reader {
    importer *im;
    XML_Parser parser;
    cJSON *root;
    open_element open[MAX_NESTING];
    size_t depth, skipped;
    buffer data; // of the <data> or <chunk> that is open
    bool has_gids;
} reader;

// expat's allocator takes no context.
static _Thread_local nav_memory *parser_memory;

static void *parser_allocate(size_t size) {
    return nav_alloc(parser_memory, size);
}

static void *parser_reallocate(void *block, size_t size) {
    return nav_realloc(parser_memory, block, size);
}

// As in cJSON's own trees, the first child's `prev` is the last child.
static cJSON *add_node(reader *r, cJSON *parent, const char *key, int type) {
    cJSON *node = r->im->error->code ? NULL : importer_allocate(r->im, 1, sizeof *node);
    if (!node) return NULL;
    *node = (cJSON){.type = type, .string = (char *)key};
    if (!parent) return node;
    if (parent->child)
        parent->child->prev->next = node;
    else
        parent->child = node;
    parent->child->prev = node;
    return node;
}

static void add_string(reader *r, cJSON *parent, const char *key, text value) {
    cJSON *node = add_node(r, parent, arena_string(&r->im->scratch, text_of(key)), cJSON_String);
    if (!node) return;
    if (node->string) node->valuestring = arena_string(&r->im->scratch, value);
    if (!node->valuestring) importer_fail_memory(r->im);
}

static cJSON *place_element(reader *r, const element_rule *rule, cJSON *parent) {
    if (rule->placement == AS_PARENT) return parent;
    if (rule->placement == AS_MEMBER) return add_node(r, parent, rule->key, cJSON_Object);
    cJSON *items = parent->child;
    for (; items && !(cJSON_IsArray(items) && strcmp(items->string, rule->key) == 0);
         items = items->next)
        importer_charge(r->im, 8);
    if (!items) items = add_node(r, parent, rule->key, cJSON_Array);
    return add_node(r, items, NULL, cJSON_Object);
}

static const element_rule *find_rule(const char *parent, const char *name) {
    size_t size = strlen(parent);
    for (const element_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (strcmp(rule->name, name) != 0) continue;
        for (const char *at = rule->parents; (at = strchr(at, ' ')); at++)
            if (strncmp(at + 1, parent, size) == 0 && at[size + 1] == ' ') return rule;
    }
    return NULL;
}

static void add_gid(reader *r, const char **attributes) {
    while (*attributes && strcmp(*attributes, "gid") != 0) attributes += 2;
    if (r->has_gids) buffer_append_char(&r->data, ',');
    buffer_append_string(&r->data, *attributes ? attributes[1] : "0");
    r->has_gids = true;
}

static void open_node(reader *r, open_element element, const char *type, const char **attributes) {
    if (type) add_string(r, element.node, "type", text_of(type));
    for (; *attributes; attributes += 2)
        add_string(r, element.node, attributes[0], text_of(attributes[1]));
    if (r->depth == MAX_NESTING)
        fail_invalid(r->im->error, "the XML nests more than %d deep", MAX_NESTING);
    else
        r->open[r->depth++] = element;
}

static void open_root(reader *r, const char *name, const char **attributes) {
    const char *copy = arena_string(&r->im->scratch, text_of(name));
    if (!copy) importer_fail_memory(r->im);
    r->root = add_node(r, NULL, NULL, cJSON_Object);
    open_node(r, (open_element){copy, r->root}, copy, attributes);
}

static void open_child(reader *r, const char *name, const char **attributes) {
    open_element parent = r->open[r->depth - 1];
    const element_rule *rule = r->skipped ? NULL : find_rule(parent.name, name);
    if (rule && rule->placement != AS_GID) {
        open_element element = {rule->name, place_element(r, rule, parent.node)};
        open_node(r, element, rule->type, attributes);
        return;
    }
    if (rule) add_gid(r, attributes);
    r->skipped++;
}

static void on_start(void *context, const char *name, const char **attributes) {
    reader *r = context;
    if (!r->im->error->code) {
        if (r->depth)
            open_child(r, name, attributes);
        else
            open_root(r, name, attributes);
    }
    if (r->im->error->code) XML_StopParser(r->parser, false);
}

static bool is_in_data(const reader *r) {
    if (r->im->error->code || r->skipped || !r->depth) return false;
    const char *name = r->open[r->depth - 1].name;
    return strcmp(name, "data") == 0 || strcmp(name, "chunk") == 0;
}

static void on_text(void *context, const char *data, int size) {
    reader *r = context;
    if (is_in_data(r) && !r->has_gids) buffer_append(&r->data, data, (size_t)size);
}

static void on_end(void *context, const char *name) {
    reader *r = context;
    (void)name;
    if (r->data.failed) importer_fail_memory(r->im);
    if (is_in_data(r)) {
        add_string(r, r->open[r->depth - 1].node, "data", trim_space(buffer_text(&r->data)));
        r->data.size = 0;
        r->has_gids = false;
    }
    if (r->im->error->code) return;
    if (r->skipped)
        r->skipped--;
    else
        r->depth--;
}

// Entities and default attributes can multiply a file's size, and both are declared here.
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_declarations) {
    reader *r = context;
    (void)name, (void)system, (void)public;
    if (!has_declarations) return;
    fail_invalid(r->im->error, "the XML declares entities or attributes, which no map needs");
    XML_StopParser(r->parser, false);
}

static unsigned long long current_line(XML_Parser parser) {
#if XML_MAJOR_VERSION > 2 || XML_MINOR_VERSION >= 9
    return XML_GetCurrentLineNumber64(parser);
#else
    return XML_GetCurrentLineNumber(parser);
#endif
}

static void fail_with_expat_error(reader *r, text file) {
    enum XML_Error reason = XML_GetErrorCode(r->parser);
    if (reason == XML_ERROR_NO_MEMORY) importer_fail_memory(r->im);
    if (reason == XML_ERROR_INVALID_TOKEN) check_utf8(r->im, file);
    if (reason == XML_ERROR_UNKNOWN_ENCODING || reason == XML_ERROR_INCORRECT_ENCODING)
        fail_invalid(r->im->error, "the XML declares an encoding that is unknown or not its own; "
                                   "save and declare it as UTF-8");
    bool is_short = reason == XML_ERROR_NO_ELEMENTS || reason == XML_ERROR_UNCLOSED_TOKEN;
    fail_invalid(r->im->error, "invalid XML at line %llu: %s", current_line(r->parser),
                 is_short ? "the file is cut short" : XML_ErrorString(reason));
}

static void feed(reader *r, text file) {
    XML_SetUserData(r->parser, r);
    XML_SetElementHandler(r->parser, on_start, on_end);
    XML_SetCharacterDataHandler(r->parser, on_text);
    XML_SetStartDoctypeDeclHandler(r->parser, on_doctype);
    for (size_t at = 0; at < file.size && importer_charge(r->im, 0) && !r->im->error->code;) {
        size_t size = file.size - at < FEED_SIZE ? file.size - at : FEED_SIZE;
        if (!XML_Parse(r->parser, file.data + at, (int)size, at + size == file.size))
            fail_with_expat_error(r, file);
        at += size;
    }
}

const cJSON *parse_tmx(importer *im, text file, const char *encoding) {
    static const XML_Memory_Handling_Suite allocator = {parser_allocate, parser_reallocate,
                                                        nav_free};
    parser_memory = im->memory;
    reader r = {im, XML_ParserCreate_MM(encoding, &allocator, NULL), .data.memory = im->memory};
    if (r.parser)
        feed(&r, file);
    else
        importer_fail_memory(im);
    XML_ParserFree(r.parser);
    buffer_free(&r.data);
    return im->error->code ? NULL : r.root;
}
