// Each quarter of the view is scanned a line of cells at a time, keeping the spans of slopes that
// are still lit (Björn Bergström's shadow casting, with a list in place of recursion). Within a
// quarter, only earlier lines can hide a cell's centre.
//
// Whether a line that touches a corner passes depends on the grid's rules. So shadows are made
// thinner by a margin, and a centre near the edge of a span is marked as doubtful.
#include "analysis/shadows.h"

// A line of cells across the heading. Distances are from the eye.
typedef struct {
    int32_t position;         // its col, or its row
    bool is_row;              // the heading is SOUTH or NORTH
    double near, middle, far; // forwards
    double eye_across;        // the eye's coordinate along the line
    int32_t first, end;       // of its cells that may matter
} scan_line;

static nav_cell cell_in(const scan_line *line, int32_t across) {
    return line->is_row ? (nav_cell){across, line->position} : (nav_cell){line->position, across};
}

// False if the line is out of range or off the grid.
static bool find_line(const shadow_cast *cast, scan_line *line) {
    bool is_row = DY[cast->heading];
    int sign = DX[cast->heading] + DY[cast->heading];
    double ahead = sign * (is_row ? cast->eye.y : cast->eye.x);
    int32_t index = floor_cell(ahead) + cast->depth;
    *line = (scan_line){.position = sign > 0 ? index : -index - 1,
                        .is_row = is_row,
                        .near = MAX(index - ahead, 1e-12),
                        .middle = index + 0.5 - ahead,
                        .far = index + 1 - ahead,
                        .eye_across = is_row ? cast->eye.x : cast->eye.y};
    box area = cast->area;
    if (!is_row) area = (box){area.y0, area.x0, area.y1, area.x1};
    if (line->position < area.y0 || line->position >= area.y1 || line->near > cast->range)
        return false;
    double reach = sqrt(cast->range * cast->range - line->near * line->near) + 1;
    line->first = floor_cell(MAX(line->eye_across - reach, (double)area.x0));
    line->end = floor_cell(MIN(line->eye_across + reach, area.x1 - 1.0)) + 1;
    return true;
}

// The directions that meet the part of a line from `left` to `right` of the eye.
static slope_span span_of(const scan_line *line, double left, double right) {
    return (slope_span){left / (left >= 0 ? line->far : line->near),
                        right / (right <= 0 ? line->far : line->near)};
}

// Keeps the shadows in order of their low slopes, in which they nearly come.
static void add_shadow(nav_search *search, shadow_cast *cast, slope_span shadow) {
    if (!ARRAY_PUSH(&search->scratch, &cast->shadows, shadow)) return;
    slope_span *at = &cast->shadows.items[cast->shadows.count - 1];
    for (; at > cast->shadows.items && at[-1].low > shadow.low; at--) *at = at[-1];
    *at = shadow;
}

static bool is_shut(shadow_cast *cast, nav_cell cell, int direction) {
    return nav_is_side_shut(&cast->rules->walls, cell, direction, may_ground_hide(cast->rules));
}

// The direction along a line in which its cells count up, or down.
static int sideways(const scan_line *line, bool is_up) {
    return line->is_row ? (is_up ? EAST : WEST) : (is_up ? SOUTH : NORTH);
}

static void shade_sides(nav_search *search, shadow_cast *cast, const scan_line *line,
                        int32_t across) {
    nav_cell cell = cell_in(line, across), ahead = stepped(cell, cast->heading);
    double left = across - line->eye_across;
    if (is_shut(cast, cell, cast->heading))
        add_shadow(search, cast, (slope_span){left / line->far, (left + 1) / line->far});
    for (int is_up = 0; is_up < 2; is_up++) {
        double edge = left + is_up;
        if (is_up ? edge <= 0 : edge >= 0) continue;
        int side = sideways(line, is_up);
        if (is_shut(cast, cell, side))
            add_shadow(search, cast, span_of(line, edge, edge));
        else if (is_shut(cast, cell, direction_between(cell, stepped(ahead, side))))
            add_shadow(search, cast, (slope_span){edge / line->far, edge / line->far});
    }
}

// Light meets a wall's front, or its side if the cell beside it lets that through.
static bool is_wall_lit(shadow_cast *cast, const scan_line *line, int32_t across, slope_span lit) {
    double left = across - line->eye_across;
    slope_span face = span_of(line, left, left + 1);
    if (left >= 0 || left + 1 <= 0) {
        nav_cell inner = cell_in(line, across + (left >= 0 ? -1 : 1));
        if (read_cost(&cast->rules->walls, inner) == 0 ||
            is_shut(cast, inner, sideways(line, left >= 0)))
            face = (slope_span){left / line->near, (left + 1) / line->near};
    }
    return MIN(face.high, lit.high) - MAX(face.low, lit.low) > 4 * cast->margin;
}

static void scan_span(nav_search *search, shadow_cast *cast, const scan_line *line,
                      slope_span lit) {
    double eye = line->eye_across, margin = 3 * cast->margin;
    int32_t first =
        MAX(line->first, floor_cell(eye + MIN(lit.low * line->near, lit.low * line->far)));
    int32_t end =
        MIN(line->end, floor_cell(eye + MAX(lit.high * line->near, lit.high * line->far)) + 1);
    bool has_shut_sides = cast->rules->walls.map->stats.has_shut_sides;
    for (int32_t across = first; across < end; across++) {
        nav_cell cell = cell_in(line, across);
        double centre = across + 0.5 - eye;
        if (!cells_is_open(read_cells(&cast->rules->walls, chunk_of(cell)), cell.col, cell.row)) {
            add_shadow(search, cast, span_of(line, across - eye, across + 1 - eye));
            if (cast->marks_walls && is_wall_lit(cast, line, across, lit))
                cell_set_add(&cast->lit, &search->scratch, cell);
            continue;
        }
        if (has_shut_sides) shade_sides(search, cast, line, across);
        if (centre < lit.low * line->middle || centre > lit.high * line->middle) continue;
        cell_set_add(&cast->lit, &search->scratch, cell);
        if (centre <= (lit.low + margin) * line->middle ||
            centre >= (lit.high - margin) * line->middle)
            cell_set_add(&cast->doubtful, &search->scratch, cell);
    }
    spend(search, 30 + (has_shut_sides ? 30 : 8) * (int64_t)MAX(end - first, 0));
}

// Passes on what the shadows leave of a span. One that is all in doubt is not split again.
static void cut_span(nav_search *search, shadow_cast *cast, slope_span lit) {
    bool is_sliver = lit.high - lit.low < 6 * cast->margin;
    for (size_t i = 0; i < cast->shadows.count; i++) {
        slope_span dark = cast->shadows.items[i];
        dark = (slope_span){dark.low + cast->margin, dark.high - cast->margin};
        if (dark.low >= lit.high) break;
        if (dark.high <= lit.low || (is_sliver && dark.high <= dark.low)) continue;
        if (dark.low > lit.low)
            ARRAY_PUSH(&search->scratch, &cast->next_spans, (slope_span){lit.low, dark.low});
        lit.low = dark.high;
    }
    if (lit.low < lit.high) ARRAY_PUSH(&search->scratch, &cast->next_spans, lit);
}

// The diagonals are scanned with the rows, and not again with the columns.
static void start_quarter(nav_search *search, shadow_cast *cast) {
    double most =
        cast->heading == SOUTH || cast->heading == NORTH ? 1 + cast->margin : 1 - cast->margin / 2;
    cast->depth = 0;
    cast->spans.count = 0;
    ARRAY_PUSH(&search->scratch, &cast->spans, (slope_span){-most, most});
}

nav_result nav_shadows_begin(nav_search *search, shadow_cast *cast) {
    if (!cell_set_init(&cast->lit, &search->scratch, cast->area) ||
        !cell_set_init(&cast->doubtful, &search->scratch, cast->area))
        return NAV_NO_MEMORY;
    cast->heading = EAST;
    start_quarter(search, cast);
    nav_cell own = cell_holding(cast->eye);
    if (!box_holds(cast->area, own) || read_cost(&cast->rules->walls, own) == 0) return NAV_OK;
    cell_set_add(&cast->lit, &search->scratch, own);
    cell_set_add(&cast->doubtful, &search->scratch, own);
    return NAV_OK;
}

nav_result nav_shadows_step(nav_search *search, shadow_cast *cast) {
    while (cast->heading < DIRECTIONS) {
        scan_line line;
        if (!cast->spans.count || !find_line(cast, &line)) {
            cast->heading += 2;
            start_quarter(search, cast);
            continue;
        }
        cast->next_spans.count = 0;
        for (size_t i = 0; i < cast->spans.count; i++) {
            cast->shadows.count = 0;
            scan_span(search, cast, &line, cast->spans.items[i]);
            cut_span(search, cast, cast->spans.items[i]);
        }
        span_list done = cast->spans;
        cast->spans = cast->next_spans;
        cast->next_spans = done;
        cast->depth++;
        if (spend(search, 30)) return NAV_PENDING;
    }
    return NAV_OK;
}
