// Translates between a recorded grid's history and that of its restored copy. Fields are known by
// their names and types, which mean the same in every message of the schema.
#include "base/list.h"
#include "replay.h"

typedef struct translation {
    history_map *map;
    bool is_comparable;
    bool has_failed;
} translation;

typedef void field_visitor(void *context, message *m, const message_field *field);

// Visits the fields that are set and hold no message, at every depth.
static void visit_fields(message *m, field_visitor *visit, void *context) {
    for (unsigned i = 0; i < m->descriptor->n_fields; i++) {
        const message_field *field = &m->descriptor->fields[i];
        if (!field_is_set(m, field)) continue;
        if (field->type != PROTOBUF_C_TYPE_MESSAGE) {
            visit(context, m, field);
        } else if (field_is_repeated(field)) {
            message **items = *(message ***)field_storage(m, field);
            for (size_t j = 0; j < *field_count(m, field); j++)
                visit_fields(items[j], visit, context);
        } else {
            visit_fields(*(message **)field_storage(m, field), visit, context);
        }
    }
}

// `names` are separated by spaces.
static bool is_named(const message_field *field, const char *names) {
    for (text rest = text_of(names); rest.size;)
        if (text_is(text_cut(&rest, ' '), field->name)) return true;
    return false;
}

static bool is_single(const message_field *field, ProtobufCType type, const char *names) {
    return field->type == type && !field_is_repeated(field) && is_named(field, names);
}

static bool is_number_named(const message_field *field, const char *names) {
    return is_single(field, PROTOBUF_C_TYPE_UINT64, names);
}

static bool is_string_named(const message_field *field, const char *names) {
    return is_single(field, PROTOBUF_C_TYPE_STRING, names);
}

// Requests

static void translate_revision(translation *t, uint64_t *revision) {
    uint64_t first = t->map->recording->revision;
    if (*revision >= first) {
        *revision = *revision - first + t->map->restored->revision;
    } else if (*revision) {
        *revision = 0;
        t->is_comparable = false;
    }
}

static void translate_request_field(void *context, message *m, const message_field *field) {
    translation *t = context;
    void *value = field_storage(m, field);
    // How stale a field is, and how much of it is sent, depend on timing and on memory.
    if (is_named(field, "allow_stale since")) t->is_comparable = false;
    if (is_number_named(field, "revision if_revision since")) translate_revision(t, value);
    if (is_string_named(field, "grid")) *(char **)value = t->map->restored->name;
    // A repeat is left out of the replay, so no other call may be taken for one.
    if (is_string_named(field, "request_id")) *(char **)value = "";
    if (is_string_named(field, "epoch if_epoch") &&
        strcmp(*(char **)value, t->map->recording->epoch) == 0)
        *(char **)value = t->map->restored->epoch;
}

static void note_watch(void *context, message *m, const message_field *field) {
    if (!is_string_named(field, "watch")) return;
    translation *t = context;
    table *watches = &t->map->watches;
    const char *key = *(char **)field_storage(m, field);
    table_item *item = table_find(watches, key);
    if (item && !t->is_comparable) table_remove(watches, item);
    if (item || !t->is_comparable) return;
    item = arena_allocate(t->map->arena, sizeof *item);
    if (item && (item->name = arena_string(t->map->arena, text_of(key))) && table_reserve(watches))
        table_add(watches, item);
    else
        t->has_failed = true;
}

bool translate_request(history_map *map, message *request, bool *is_comparable) {
    translation t = {map, .is_comparable = true};
    visit_fields(request, translate_request_field, &t);
    visit_fields(request, note_watch, &t);
    *is_comparable = t.is_comparable;
    return !t.has_failed;
}

// Replies

static void keep_known_watches(const history_map *map, char **keys, size_t *count) {
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (table_find(&map->watches, keys[i])) keys[kept++] = keys[i];
    *count = kept;
}

// These describe the daemon that answered, and not the state of the game.
static bool is_incidental(const message *m, const message_field *field) {
    if (m->descriptor == &navd__v1__grid__descriptor)
        return is_named(field, "name epoch ttl_seconds") || strstr(field->name, "bytes");
    if (m->descriptor == &navd__v1__field__descriptor) return is_named(field, "revision");
    // A watch from before the snapshot is not there to be deleted.
    if (m->descriptor == &navd__v1__delete_response__descriptor) return true;
    return is_named(field, "epoch expanded watches_lost");
}

static void translate_recorded_field(void *context, message *m, const message_field *field) {
    const history_map *map = context;
    void *value = field_storage(m, field);
    if (is_incidental(m, field)) {
        memset(value, 0, field_value_size(field));
        if (field_oneof_case(m, field)) *field_oneof_case(m, field) = 0;
        if (field->type == PROTOBUF_C_TYPE_STRING) *(const char **)value = field->default_value;
    } else if (is_named(field, "stale") && field->type == PROTOBUF_C_TYPE_STRING &&
               field_is_repeated(field)) {
        keep_known_watches(map, *(char ***)value, field_count(m, field));
    } else if (is_number_named(field, "revision") &&
               *(uint64_t *)value < map->recording->revision) {
        // A crowd that was last stepped before the snapshot is restored on the snapshot's revision.
        *(uint64_t *)value = map->recording->revision;
    }
}

static void translate_replayed_field(void *context, message *m, const message_field *field) {
    const history_map *map = context;
    if (is_number_named(field, "revision"))
        *(uint64_t *)field_storage(m, field) += map->recording->revision - map->restored->revision;
    translate_recorded_field(context, m, field);
}

void translate_replies(const history_map *map, message *recorded, message *replayed) {
    visit_fields(recorded, translate_recorded_field, (void *)map);
    visit_fields(replayed, translate_replayed_field, (void *)map);
}
