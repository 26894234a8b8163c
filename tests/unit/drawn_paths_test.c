// What a path does, on maps drawn here. S is the start, G the goal, and * the cells between them.
// The other letters are those of drawn.h.
#include "support/drawn.h"

#define PICTURE(...) ((const char *[]){__VA_ARGS__, NULL})

// Finds the path on the picture's map, and checks that it takes exactly the marked cells. With no
// marks, it checks that there is no path.
static void check_path(nav_diagonal rule, nav_body body, const char **picture) {
    char *map = scratch(1024, 1), *end = map;
    nav_place from = {0}, to = {0};
    size_t marks = 0;
    for (int row = 0; picture[row]; row++) {
        if (row) *end++ = '/';
        for (int col = 0; picture[row][col]; col++) {
            char letter = picture[row][col];
            if (letter == 'S') from = CELL(col, row);
            if (letter == 'G') to = CELL(col, row);
            marks += letter == '*';
            *end++ = strchr("SG*", letter) ? '.' : letter;
        }
    }
    nav_path_query query = between(from, to);
    query.body = body;
    query.output = NAV_OUTPUT_STEPS;
    nav_path path = path_of(drawn_under(map, rule), query);
    CHECK_EQUAL(path.status, marks ? NAV_PATH_FOUND : NAV_PATH_UNREACHABLE);
    CHECK_EQUAL(path.cell_count, marks ? marks + 2 : 0);
    for (size_t i = 1; i + 1 < path.cell_count; i++)
        CHECK(picture[path.cells[i].row][path.cells[i].col] == '*');
}

// clang-format off
TEST(a_path_takes_the_nearer_door) {
    check_path(NAV_DIAGONAL_NO_CORNER_CUTTING, DISC(0), PICTURE(
        "..***..",
        ".*.#.*.",
        "S..#..G",
        "...#...",
        "...#...",
        "......."));
}

TEST(a_path_goes_round_mud_when_that_is_cheaper) {
    check_path(NAV_DIAGONAL_NO_CORNER_CUTTING, DISC(0), PICTURE(
        "..mmm..",
        "S.mmm.G",
        ".*mmm*.",
        "..***.."));
}

TEST(a_diagonal_wall_holds_unless_corners_may_always_be_cut) {
    check_path(NAV_DIAGONAL_ONE_CORNER, DISC(0), PICTURE(
        "S..#",
        "..#.",
        ".#..",
        "#..G"));
    check_path(NAV_DIAGONAL_ALWAYS, DISC(0), PICTURE(
        "S..#",
        ".*#.",
        ".#*.",
        "#..G"));
}

// A square is marked at its top left cell.
TEST(a_large_body_passes_up_a_narrow_door_for_a_wide_one) {
    check_path(NAV_DIAGONAL_NO_CORNER_CUTTING, SQUARE(2), PICTURE(
        "S.#G.",
        "*..*.",
        "*.#*.",
        "****.",
        "....."));
}
// clang-format on
