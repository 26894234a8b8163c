// Reads and checks the triangles and boxes of a mesh.
#pragma once

#include "base/input.h"
#include "nav/mesh.h"

// x and z are in cells from the centre of the first cell, and y is in world units.
typedef struct {
    double x, y, z;
} corner;

typedef struct {
    nav_mesh mesh;
    nav_mesh_rules rules;
    nav_grid_def def;
} mesh_input;

// A triangle, by rising z, or a box as its low and high corners.
typedef struct {
    corner corners[3];
    corner normal; // of a triangle, with any length
    bool is_box, is_steep;
} mesh_face;

nav_result nav_check_mesh_input(nav_search *search, const mesh_input *input);

static inline size_t face_count(const nav_mesh *mesh) {
    return mesh->triangle_count + mesh->box_count;
}

// The boxes are numbered after the triangles.
nav_result nav_read_face(nav_search *search, const mesh_input *input, size_t number,
                         mesh_face *face);
