// Times the C client's direction look-up against reading the same bytes with no care at all, and
// prints the nanoseconds of each.
//
//     navd-lookups ADDRESS GRID FIELD
#include <navd/field.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { POINT_COUNT = 1 << 16, PASSES = 2000 };

static nav_point points[POINT_COUNT], viewed[POINT_COUNT], bare[POINT_COUNT];

static __attribute__((noinline)) void read_view(const navd_field *field) {
    for (int i = 0; i < POINT_COUNT; i++)
        viewed[i] = navd_field_direction(field, points[i].x, points[i].y);
}

// Right only for cells of size 1 from (0,0), and for points on the grid.
static __attribute__((noinline)) void read_bare(const navd_field *field) {
    const uint8_t *directions = field->directions;
    int cols = field->area.cols;
    for (int i = 0; i < POINT_COUNT; i++)
        bare[i] = nav_direction_vector(directions[(int)points[i].y * cols + (int)points[i].x]);
}

static double nanoseconds(void (*pass)(const navd_field *), const navd_field *field) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    pass(field);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
           POINT_COUNT;
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    navd_client *client = navd_client_create(&(navd_client_def){.address = argv[1]});
    navd_field *field = client ? navd_field_fetch(client, argv[2], argv[3]) : NULL;
    if (!field) return 1;
    for (int i = 0; i < POINT_COUNT; i++)
        points[i] = (nav_point){drand48() * field->area.cols, drand48() * field->area.rows};
    double by_view = INFINITY, by_array = INFINITY;
    for (int i = 0; i < PASSES; i++) {
        by_view = fmin(by_view, nanoseconds(read_view, field));
        by_array = fmin(by_array, nanoseconds(read_bare, field));
    }
    printf("%.3f %.3f\n", by_view, by_array);
    bool agree = true;
    for (int i = 0; i < POINT_COUNT; i++)
        agree = agree && viewed[i].x == bare[i].x && viewed[i].y == bare[i].y;
    navd_field_destroy(field);
    navd_client_destroy(client);
    return !agree;
}
