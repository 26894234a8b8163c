// A tree's nodes, from the schema's messages to core's and back.
#include "convert/tree_nodes.h"
#include "convert/describe.h"

typedef Navd__V1__TreeNode node_message;
typedef Navd__V1__TreeNode__Target target_message;

_Static_assert((int)NAVD__V1__TREE_NODE__KIND__SELECTOR == NAV_NODE_SELECTOR &&
                   (int)NAVD__V1__TREE_NODE__KIND__WAIT == NAV_NODE_WAIT &&
                   (int)NAVD__V1__TREE_NODE__KIND__EMIT == NAV_NODE_EMIT &&
                   (int)NAVD__V1__TREE_NODE__KIND__FLEE == NAV_NODE_FLEE &&
                   (int)NAVD__V1__TREE_NODE__COMPARISON__GREATER_OR_EQUAL == NAV_GREATER_OR_EQUAL,
               "the schema numbers the kinds and comparisons as core does");

// A bit for each of a node's fields, by its number.
enum {
    KEY = 1 << 4,
    COMPARISON = 1 << 5,
    VALUE = 1 << 6,
    TARGET = 1 << 7,
    DISTANCE = 1 << 8,
    SECONDS = 1 << 9,
    FIELD_OR_GROUP = 3 << 10,
    EVENT = 1 << 12,
    WAIT = 1 << 13,
    EYE = 3 << 14,
    ALWAYS = KEY - 1, // kind, name and children, which core checks
};

static const struct {
    unsigned needs, may_have;
} takes[NAV_NODE_FLEE + 1] = {
    [NAV_NODE_COMPARE] = {KEY, COMPARISON | VALUE},
    [NAV_NODE_WITHIN] = {TARGET | DISTANCE, 0},
    [NAV_NODE_IN_SIGHT] = {TARGET, DISTANCE | EYE},
    [NAV_NODE_REACHABLE] = {TARGET, 0},
    [NAV_NODE_WAIT] = {SECONDS, 0},
    [NAV_NODE_MOVE_TO] = {TARGET, 0},
    [NAV_NODE_FOLLOW] = {0, FIELD_OR_GROUP},
    [NAV_NODE_CHASE] = {TARGET, DISTANCE},
    [NAV_NODE_SET] = {KEY, VALUE},
    [NAV_NODE_EMIT] = {EVENT, WAIT | TARGET},
    [NAV_NODE_FLEE] = {TARGET, DISTANCE},
};

#define GIVEN(m, name, otherwise) ((m)->has_##name##_case ? (m)->name : (otherwise))

static bool check_fields(const node_message *given, failure *error) {
    if (!given->kind) return fail_invalid(error, "kind: is missing");
    const message_type *type = given->base.descriptor;
    const char *kind = protobuf_c_enum_descriptor_get_value(&navd__v1__tree_node__kind__descriptor,
                                                            (int)given->kind)
                           ->name;
    for (const message_field *field = type->fields; field < type->fields + type->n_fields;
         field++) {
        unsigned own = 1u << field->id;
        if (own & (ALWAYS | takes[given->kind].may_have)) continue;
        bool is_needed = own & takes[given->kind].needs;
        if (field_is_present(&given->base, field) != is_needed)
            return fail_invalid(error,
                                is_needed ? "%s: is missing, and %s needs it"
                                          : "%s: is set, but %s does not use it",
                                field->name, kind);
    }
    return true;
}

static bool read_target(const target_message *given, nav_mark *mark, failure *error) {
    bool has_keys = given->has_x_key_case || given->has_y_key_case;
    if (!!given->at + !!given->has_id_case + !!given->has_group_case + !!given->has_agent_case +
            !!given->has_agent_key_case + !!given->has_nearest_of_teams_case + has_keys !=
        1)
        return fail_invalid(error, "target: give one of at, id, group, agent, agentKey, "
                                   "nearestOfTeams, or xKey with yKey");
    if (given->has_range_case && !given->has_nearest_of_teams_case)
        return fail_invalid(error, "target.range: is set, but nearestOfTeams is not");
    if (given->has_range_case && !(given->range > 0))
        return fail_invalid(error, "target.range: is %g; it must be above 0", given->range);
    if (given->has_nearest_of_teams_case)
        *mark = (nav_mark){NAV_MARK_NEAREST, .number = given->nearest_of_teams,
                           .range = GIVEN(given, range, 0)};
    if (given->has_id_case) *mark = (nav_mark){NAV_MARK_TARGET, .name = given->id};
    if (given->has_group_case) *mark = (nav_mark){NAV_MARK_GROUP, .number = given->group};
    if (given->has_agent_case) *mark = (nav_mark){NAV_MARK_AGENT, .number = given->agent};
    if (given->has_agent_key_case) *mark = (nav_mark){NAV_MARK_AGENT_KEY, .name = given->agent_key};
    if (has_keys)
        *mark = (nav_mark){NAV_MARK_POINT_KEYS, .name = GIVEN(given, x_key, NULL),
                           .y_key = GIVEN(given, y_key, NULL)};
    if (given->at) mark->kind = NAV_MARK_PLACE;
    return !given->at || read_place("target.at", given->at, &mark->place, error);
}

static bool read_node(const node_message *given, nav_node *node, failure *error) {
    *node = (nav_node){.kind = (nav_node_kind)given->kind,
                       .name = GIVEN(given, name, NULL),
                       .children = given->children,
                       .child_count = given->n_children,
                       .key = GIVEN(given, key, NULL),
                       .comparison = (nav_comparison)GIVEN(given, comparison, 0),
                       .value = GIVEN(given, value, 0),
                       .distance = GIVEN(given, distance, 0),
                       .seconds = GIVEN(given, seconds, 0),
                       .field = GIVEN(given, field, NULL),
                       .group = GIVEN(given, group, 0),
                       .event = GIVEN(given, event, NULL),
                       .wait = GIVEN(given, wait, false),
                       .eye = EYE_OF(given, GIVEN(given, sight_profile, NULL))};
    return check_fields(given, error) &&
           (!given->target || read_target(given->target, &node->target, error));
}

bool read_nodes(const Navd__V1__PutTreeRequest *given, arena *a, const nav_node **nodes,
                failure *error) {
    nav_node *items = arena_array(a, given->n_nodes, sizeof *items);
    if (!(*nodes = items)) return fail_memory(error);
    for (size_t i = 0; i < given->n_nodes; i++) {
        if (read_node(given->nodes[i], &items[i], error)) continue;
        if (items[i].name)
            failure_prefix(error, "nodes[%zu] (\"%.*s\").", i, TEXT_QUOTE(text_of(items[i].name)));
        else
            failure_prefix(error, "nodes[%zu].", i);
        return false;
    }
    return true;
}

// Gives an optional field a copy of a text, if there is one. False when out of memory.
#define SET_TEXT(a, m, name, given)                                                                \
    (!(given) || (SET_OPTIONAL(m, name, arena_string(a, text_of(given))), (m)->name))

static bool describe_mark(arena *a, const nav_mark *mark, target_message *out) {
    switch (mark->kind) {
    case NAV_MARK_PLACE: return (out->at = describe_place(a, mark->place)) != NULL;
    case NAV_MARK_TARGET: return SET_TEXT(a, out, id, mark->name);
    case NAV_MARK_GROUP: SET_OPTIONAL(out, group, mark->number); return true;
    case NAV_MARK_AGENT: SET_OPTIONAL(out, agent, mark->number); return true;
    case NAV_MARK_AGENT_KEY: return SET_TEXT(a, out, agent_key, mark->name);
    case NAV_MARK_NEAREST:
        SET_OPTIONAL(out, nearest_of_teams, mark->number);
        if (mark->range > 0) SET_OPTIONAL(out, range, mark->range);
        return true;
    default: return SET_TEXT(a, out, x_key, mark->name) && SET_TEXT(a, out, y_key, mark->y_key);
    }
}

static void describe_numbers(const nav_node *node, node_message *out) {
    unsigned used = takes[node->kind].needs | takes[node->kind].may_have;
    out->kind = (Navd__V1__TreeNode__Kind)node->kind;
    if (used & COMPARISON)
        SET_OPTIONAL(out, comparison, (Navd__V1__TreeNode__Comparison)node->comparison);
    if (used & VALUE) SET_OPTIONAL(out, value, node->value);
    if (takes[node->kind].needs & DISTANCE || node->distance > 0)
        SET_OPTIONAL(out, distance, node->distance);
    if (used & SECONDS) SET_OPTIONAL(out, seconds, node->seconds);
    if (node->group) SET_OPTIONAL(out, group, node->group);
    if (node->wait) SET_OPTIONAL(out, wait, true);
    if (node->eye.has_height) SET_OPTIONAL(out, eye_height, node->eye.height);
}

static bool describe_node(arena *a, const nav_node *node, node_message *out) {
    describe_numbers(node, out);
    if (!(out->children = arena_array(a, node->child_count, sizeof *out->children))) return false;
    for (; out->n_children < node->child_count; out->n_children++)
        out->children[out->n_children] = node->children[out->n_children];
    if (node->target.kind &&
        !((out->target = message_create(a, &navd__v1__tree_node__target__descriptor)) &&
          describe_mark(a, &node->target, out->target)))
        return false;
    return SET_TEXT(a, out, name, node->name) && SET_TEXT(a, out, key, node->key) &&
           SET_TEXT(a, out, field, node->field) && SET_TEXT(a, out, event, node->event) &&
           SET_TEXT(a, out, sight_profile, node->eye.profile);
}

node_message **describe_nodes(arena *a, const nav_behaviour *tree, size_t *count) {
    const nav_node *nodes = nav_behaviour_nodes(tree, count);
    node_message **items = message_create_list(a, &navd__v1__tree_node__descriptor, *count);
    for (size_t i = 0; items && i < *count; i++)
        if (!describe_node(a, &nodes[i], items[i])) return NULL;
    return items;
}
