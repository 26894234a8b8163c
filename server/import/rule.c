#include "import/rule.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_QUOTED_NAME = 48 };

static bool matches(const char *pattern, const char *name) {
    const char *after_star = NULL, *resume = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = name;
        } else if (ascii_lower(*pattern) == ascii_lower(*name)) {
            pattern++, name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

// The patterns of `layer` come first, and then those of `wallLayer`.
static const char *pattern_at(const importer *im, size_t index) {
    const Navd__V1__ImportGridRequest *given = im->options;
    return index < given->n_layer ? given->layer[index] : given->wall_layer[index - given->n_layer];
}

layer_naming name_layer(importer *im, const char *name, const char *path, uint64_t *used) {
    layer_naming naming = {0};
    for (size_t i = 0; i < im->options->n_layer + im->options->n_wall_layer; i++) {
        const char *pattern = pattern_at(im, i);
        if (!importer_charge(im, strlen(pattern) * strlen(path))) break;
        if (!matches(pattern, name) && !matches(pattern, path)) continue;
        *used |= (uint64_t)1 << i;
        naming.by_layer |= i < im->options->n_layer;
        naming.by_wall_layer |= i >= im->options->n_layer;
    }
    return naming;
}

static bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

static bool is_letter(char c) {
    return is_lower(ascii_lower(c));
}

// Cuts the next word from a name such as "outerWalls_2".
static text next_word(const char **rest) {
    const char *at = *rest;
    while (*at && !is_letter(*at)) at++;
    const char *start = at;
    while (is_letter(*at) && !(at > start && is_lower(at[-1]) && !is_lower(*at))) at++;
    *rest = at;
    return (text){start, (size_t)(at - start)};
}

bool is_one_of(text word, const char *choices) {
    for (text rest = text_of(choices); rest.size;) {
        text choice = text_cut(&rest, ' ');
        if (choice.size == word.size && strncasecmp(choice.data, word.data, word.size) == 0)
            return true;
    }
    return false;
}

// Whole words count, so "Wallpaper" does not, and neither does "No collision" or "Wall shadows".
static bool has_word(const char *name, const char *words) {
    bool is_found = false;
    for (text word; (word = next_word(&name)).size;) {
        if (is_one_of(word, "no non not top tops shadow shadows decor decoration decorations"))
            return false;
        is_found |= is_one_of(word, words);
    }
    return is_found;
}

#define COLLISION_WORDS "collision collisions collider colliders collide collides collidable"

bool is_collision_name(const char *name) {
    return has_word(name, COLLISION_WORDS);
}

bool is_wall_name(const char *name) {
    return has_word(name, COLLISION_WORDS " wall walls solid solids obstacle obstacles blocked");
}

void name_list_add(name_list *names, const char *name) {
    static const char more[] = ", and more";
    char quoted[MAX_QUOTED_NAME + sizeof "\"\""];
    size_t size = (size_t)snprintf(quoted, sizeof quoted, "\"%.*s\"", MAX_QUOTED_NAME, name);
    size_t used = strlen(names->text), room = sizeof names->text - used;
    if (names->is_full || strstr(names->text, quoted)) return;
    names->is_full = size + sizeof ", " + sizeof more > room;
    snprintf(names->text + used, room, "%s%s", used && !names->is_full ? ", " : "",
             names->is_full ? more : quoted);
}

const char *name_list_text(const name_list *names) {
    return *names->text ? names->text : "none";
}

bool check_layers_found(importer *im, uint64_t used, const name_list *layers) {
    for (size_t i = 0; i < im->options->n_layer + im->options->n_wall_layer; i++)
        if (!(used >> i & 1))
            return fail_invalid(im->error, "%s: none is named \"%.64s\"; its layers are %s",
                                i < im->options->n_layer ? "layer" : "wallLayer", pattern_at(im, i),
                                name_list_text(layers));
    return !im->error->code;
}

bool fail_no_rule(importer *im, const name_list *layers, const name_list *properties) {
    return fail_invalid(im->error,
                        "give layer, property or values to say what a wall is. Layers: %s. "
                        "Properties: %s",
                        name_list_text(layers), name_list_text(properties));
}

void explain_no_match(importer *im) {
    importer_explain(im, "nothing in the map matches that");
}

void explain_unread(importer *im, const name_list *layers, const name_list *properties) {
    if (*layers->text)
        importer_explain(im, "left out: all or part of %s, which wallLayer would add",
                         layers->text);
    if (*properties->text)
        importer_explain(im, "not used: %s, which property would read", properties->text);
}

void explain_large_tiles(importer *im, const name_list *layers) {
    if (*layers->text)
        importer_explain(im, "tiles larger than the grid's block only their own cell, in %s",
                         layers->text);
}

static bool read_integer(text *rest, int64_t *value) {
    *rest = text_trim(*rest);
    bool is_negative = text_skip(rest, "-");
    text digits = {rest->data, 0};
    while (digits.size < rest->size && digits.data[digits.size] != '-') digits.size++;
    *rest = (text){rest->data + digits.size, rest->size - digits.size};
    uint64_t size = 0;
    bool is_valid = text_to_unsigned(text_trim(digits), &size) && size <= UINT32_MAX;
    if (is_valid) *value = is_negative ? -(int64_t)size : (int64_t)size;
    return is_valid;
}

static bool read_range(text item, struct value_range *range) {
    if (!read_integer(&item, &range->low)) return false;
    range->high = range->low;
    if (text_skip(&item, "-") && !read_integer(&item, &range->high)) return false;
    return !item.size && range->low <= range->high;
}

static int compare_starts(const void *left, const void *right) {
    const struct value_range *a = left, *b = right;
    return (a->low > b->low) - (a->low < b->low);
}

static void merge_ranges(value_set *set) {
    qsort(set->ranges, set->count, sizeof *set->ranges, compare_starts);
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        struct value_range next = set->ranges[i];
        if (!kept || next.low > set->ranges[kept - 1].high)
            set->ranges[kept++] = next;
        else if (next.high > set->ranges[kept - 1].high)
            set->ranges[kept - 1].high = next.high;
    }
    set->count = kept;
}

bool read_value_set(importer *im, value_set *set) {
    text rest = text_of(im->options->values);
    *set = (value_set){importer_allocate(im, rest.size / 2 + 1, sizeof *set->ranges), 0};
    if (!set->ranges) return false;
    while (rest.size) {
        text item = text_cut(&rest, ',');
        if (!read_range(item, &set->ranges[set->count++]))
            return fail_invalid(im->error,
                                "values: expected whole numbers and ranges such as 1,3,10-12, "
                                "got \"%.*s\"",
                                TEXT_QUOTE(item));
    }
    merge_ranges(set);
    return true;
}

static int compare_with_range(const void *key, const void *item) {
    const struct value_range *range = item;
    return (*(const int64_t *)key > range->high) - (*(const int64_t *)key < range->low);
}

bool value_set_has(const value_set *set, int64_t value) {
    return bsearch(&value, set->ranges, set->count, sizeof *set->ranges, compare_with_range);
}
