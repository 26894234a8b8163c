// An RGB image to draw on. Positions are in pixels, and what falls outside is dropped.
#pragma once

#include <nav/geometry.h>

typedef uint32_t colour; // 0xRRGGBB

typedef struct raster {
    int32_t width, height;
    uint8_t *pixels; // three bytes each, row by row
} raster;

// From `a` at 0 to `b` at 1.
colour colour_mix(colour a, colour b, double part);

// Hue, saturation and lightness are from 0 to 1.
colour colour_from_hsl(double hue, double saturation, double lightness);

// The square must lie on the image.
void raster_square(raster *r, int32_t x, int32_t y, int32_t side, colour fill);

// A smooth line with round ends, or a disc if they coincide. Returns how many pixels it looked at.
int64_t raster_stroke(raster *r, nav_point from, nav_point to, double radius, colour ink);

// The same in dashes of about this length, or longer ones where there would be very many.
int64_t raster_dashes(raster *r, nav_point from, nav_point to, double radius, double dash,
                      colour ink);
