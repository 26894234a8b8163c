#include "draw/raster.h"

#include <math.h>

colour colour_mix(colour a, colour b, double part) {
    colour weight = (colour)(fmin(fmax(part, 0), 1) * 256), mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= ((a >> shift & 255) * (256 - weight) + (b >> shift & 255) * weight) >> 8 << shift;
    return mixed;
}

colour colour_from_hsl(double hue, double saturation, double lightness) {
    static const double offsets[] = {0, 8, 4}; // of red, green and blue, in twelfths of a turn
    double swing = saturation * fmin(lightness, 1 - lightness);
    colour made = 0;
    for (int i = 0; i < 3; i++) {
        double at = fmod(offsets[i] + hue * 12, 12);
        double level = lightness - swing * fmax(-1, fmin(fmin(at - 3, 9 - at), 1));
        made = made << 8 | (colour)lround(level * 255);
    }
    return made;
}

static uint8_t *pixel_at(const raster *r, int32_t x, int32_t y) {
    return r->pixels + ((size_t)y * (size_t)r->width + (size_t)x) * 3;
}

static void store(uint8_t *pixel, colour fill) {
    for (int i = 0; i < 3; i++) pixel[i] = (uint8_t)(fill >> (16 - 8 * i));
}

void raster_square(raster *r, int32_t x, int32_t y, int32_t side, colour fill) {
    for (int32_t row = y; row < y + side; row++)
        for (int32_t col = x; col < x + side; col++) store(pixel_at(r, col, row), fill);
}

static double distance_to_segment(nav_point p, nav_point from, nav_point to) {
    double dx = to.x - from.x, dy = to.y - from.y, squared = dx * dx + dy * dy;
    double along = squared > 0 ? ((p.x - from.x) * dx + (p.y - from.y) * dy) / squared : 0;
    along = fmin(fmax(along, 0), 1);
    double x = from.x + along * dx - p.x, y = from.y + along * dy - p.y;
    return sqrt(x * x + y * y);
}

static int32_t clamp_pixel(double at, int32_t size) {
    return (int32_t)fmin(fmax(at, 0), size);
}

// Where the segment is at a height, or its nearer end. A level one is at `level`.
static double x_at(nav_point from, nav_point to, double y, double level) {
    if (from.y == to.y) return level;
    return from.x + (to.x - from.x) * fmin(fmax((y - from.y) / (to.y - from.y), 0), 1);
}

int64_t raster_stroke(raster *r, nav_point from, nav_point to, double radius, colour ink) {
    double reach = radius + 1;
    int64_t visited = 1;
    int32_t bottom = clamp_pixel(fmax(from.y, to.y) + reach, r->height);
    for (int32_t y = clamp_pixel(fmin(from.y, to.y) - reach, r->height); y < bottom; y++) {
        double a = x_at(from, to, y - reach, from.x), b = x_at(from, to, y + 1 + reach, to.x);
        int32_t right = clamp_pixel(fmax(a, b) + reach, r->width);
        for (int32_t x = clamp_pixel(fmin(a, b) - reach, r->width); x < right; x++, visited++) {
            double cover =
                radius + 0.5 - distance_to_segment((nav_point){x + 0.5, y + 0.5}, from, to);
            uint8_t *pixel = pixel_at(r, x, y);
            colour under = (colour)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
            if (cover > 0) store(pixel, colour_mix(under, ink, cover));
        }
        visited++;
    }
    return visited;
}

static nav_point between(nav_point from, nav_point to, double part) {
    return (nav_point){from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
}

int64_t raster_dashes(raster *r, nav_point from, nav_point to, double radius, double dash,
                      colour ink) {
    enum { MOST_GAPS = 256 };
    int gaps = (int)fmin(hypot(to.x - from.x, to.y - from.y) / dash / 2, MOST_GAPS);
    double pieces = 2 * gaps + 1;
    int64_t visited = 0;
    for (int i = 0; i <= gaps; i++)
        visited += raster_stroke(r, between(from, to, 2 * i / pieces),
                                 between(from, to, (2 * i + 1) / pieces), radius, ink);
    return visited;
}
