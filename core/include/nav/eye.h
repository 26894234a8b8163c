// How a line of sight runs, and what hides it.
#pragma once

#include <stdbool.h>

// Zeroed, whatever would stop a point on the walker's own profile hides.
typedef struct {
    const char *profile; // whose walls hide; NULL or "" for the walker's
    // With a height, the line runs that far above the ground at both ends. Higher ground then hides
    // it, and cliffs as such do not.
    bool has_height;
    double height;
} nav_eye;
