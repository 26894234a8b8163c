// Works out, on one revision, which cells are a field's goals and the distances that they start at.
#pragma once

#include "field/field.h"
#include "search/anchor.h"

typedef struct {
    const nav_field_def *def;
    ARRAY(nav_goal) goals;
    double highest; // influence
    size_t next;
    snapper snapper;
    anchor end;
    bool placed; // `end` and `wanted` are those of the next goal
    goal wanted;
    int32_t next_row;
    ARRAY(seed) seeds;
    uint64_t greatest; // distance
} sower;

void nav_sower_begin(nav_search *search, sower *state, const nav_field_def *def);

// With NAV_OK, `seeds` is a new list that the caller owns.
nav_result nav_sower_step(nav_search *search, sower *state, const seed_list **seeds);

// Checks a definition and copies it.
nav_result nav_plan_create(nav_search *search, const nav_field_def *def, field_plan **plan);
