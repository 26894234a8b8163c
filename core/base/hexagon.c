#include "base/hexagon.h"

segment_part nav_hexagon_clip(nav_layout layout, nav_cell cell, nav_point from, nav_point to,
                              double widened) {
    strip_offsets start = offsets_of(layout, nav_cell_centre(layout, cell), from);
    strip_offsets speed = offsets_of(layout, from, to);
    segment_part part = {0, 1};
    for (int i = 0; i < HEX_STRIPS; i++) {
        if (speed.across[i] == 0) {
            if (fabs(start.across[i]) > 1 + widened) return (segment_part){1, 0};
            continue;
        }
        double low = (-1 - widened - start.across[i]) / speed.across[i];
        double high = (1 + widened - start.across[i]) / speed.across[i];
        part = (segment_part){MAX(part.enter, MIN(low, high)), MIN(part.leave, MAX(low, high))};
    }
    return part;
}

// A hexagon is symmetric about both axes, so only two sides of one quarter need measuring.
double nav_hexagon_squared_gap(const cell_layout *layout, nav_cell cell, nav_point point) {
    nav_point centre = nav_cell_centre(layout->kind, cell);
    bool by_cols = nav_shifts_cols(layout->kind);
    double spacing = by_cols ? layout->scale.x : layout->scale.y, third = spacing / 3;
    double along = fabs(by_cols ? point.y - centre.y : point.x - centre.x);
    double lines = fabs(by_cols ? point.x - centre.x : point.y - centre.y);
    if (along <= 0.5 && along + 1.5 * lines <= 1) return 0;
    // From the corner where the two sides meet. The slanted one runs (-0.5, third) from there.
    double x = along - 0.5, y = lines * spacing - third;
    if (y <= 0) return x * x;
    double share = MIN(MAX((y * third - x * 0.5) / (0.25 + third * third), 0.0), 1.0);
    x += share * 0.5;
    y -= share * third;
    return x * x + y * y;
}

double nav_hexagon_inradius(const cell_layout *layout) {
    double spacing = nav_shifts_cols(layout->kind) ? layout->scale.x : layout->scale.y;
    return MIN(0.5, spacing / sqrt(spacing * spacing + 2.25));
}
