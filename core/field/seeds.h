// Works out, on one revision, which cells are a field's goals and the distances that they start at.
#pragma once

#include "analysis/endpoint.h"
#include "field/field.h"
#include "search/goal_floors.h"
#include "search/goal_sight.h"

typedef struct {
    const nav_field_def *def;
    ARRAY(nav_goal) goals;
    double highest; // influence
    size_t next;
    snap_state snap_state;
    endpoint end;
    bool placed; // `end` and `goal` are those of the next goal
    search_goal goal;
    goal_sight *sight;
    goal_splitter splitter;
    goal_array parts; // of `goal`, if it has a range on several floors
    int32_t next_row;
    ARRAY(seed) seeds;
    uint64_t greatest; // distance
} seed_builder;

void nav_seeds_begin(nav_search *search, seed_builder *state, const nav_field_def *def);

// With NAV_OK, `seeds` is a new list that the caller owns.
nav_result nav_seeds_step(nav_search *search, seed_builder *state, const seed_list **seeds);

// Checks a definition and copies it.
nav_result nav_field_spec_create(nav_search *search, const nav_field_def *def, field_spec **spec);
