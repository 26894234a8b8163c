// Times the same fields in core and through REST, on 512 x 512 cells with walls and mud, and prints
// the microseconds of each by the wall clock. The two take turns, and each gets its best round.
//
//     navd-field PORT
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

enum { SIDE = 512, GOALS = 40, ROUNDS = 7 };

static int connection;

static double wall_micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

// Returns the body of the response, which is a JSON object with no other inside.
static const char *request(const char *verb, const char *path, const char *body) {
    static char bytes[2 * SIDE * SIDE + 1024];
    ssize_t size = snprintf(bytes, sizeof bytes,
                            "%s /v1/grids/mud%s HTTP/1.1\r\nHost: localhost\r\n"
                            "Content-Length: %zu\r\n\r\n%s",
                            verb, path, strlen(body), body);
    REQUIRE(write(connection, bytes, size) == size);
    size = 0;
    do {
        ssize_t got = read(connection, bytes + size, sizeof bytes - size - 1);
        REQUIRE(got > 0);
        size += got;
    } while (!memchr(bytes, '}', size));
    bytes[size] = '\0';
    if (strncmp(bytes, "HTTP/1.1 200", 12) != 0) die(bytes);
    return strchr(bytes, '{');
}

static void put_grid(const map *level) {
    static char json[(SIDE + 3) * SIDE + 100];
    char *at = stpcpy(json, "{\"text\":[\"");
    for (int i = 0; i < SIDE * SIDE; i++) {
        if (i && i % SIDE == 0) at = stpcpy(at, "\",\"");
        *at++ = level->costs[i] ? '0' + level->costs[i] : '#';
    }
    stpcpy(at, "\"]}");
    request("PUT", "", json);
}

static void put_field(nav_cell goal) {
    char json[100];
    sprintf(json, "{\"goals\":[{\"at\":{\"col\":%d,\"row\":%d}}]}", goal.col, goal.row);
    request("PUT", "/fields/goal", json);
}

static void check_field(const nav_grid *grid, nav_cell goal, nav_cell from) {
    char json[100];
    sprintf(json, "{\"points\":[%d.5,%d.5]}", from.col, from.row);
    put_field(goal);
    const char *served = strstr(request("POST", "/fields/goal/sample", json), "distances\":[");
    nav_field *field = build_field(grid, goal);
    nav_point point = {from.col + 0.5, from.row + 0.5};
    REQUIRE(served && strtod(strchr(served, '[') + 1, NULL) ==
                          nav_field_sample(field, point, false).distance);
    nav_field_release(field);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    start_bench(NAV_SIMD_AUTO);
    struct sockaddr_in to = {AF_INET, htons(strtol(argv[1], NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    connection = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(connection, (struct sockaddr *)&to, sizeof to) == 0);
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    map level = generate_map(SIDE, SIDE, true);
    nav_grid *grid = grid_of(&level);
    put_grid(&level);
    nav_cell goals[GOALS];
    for (int i = 0; i < GOALS; i++)
        check_field(grid, goals[i] = random_open_cell(&level), random_open_cell(&level));

    double in_core = INFINITY, served = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double started = wall_micros();
        for (int i = 0; i < GOALS; i++) nav_field_release(build_field(grid, goals[i]));
        double between = wall_micros();
        for (int i = 0; i < GOALS; i++) put_field(goals[i]);
        in_core = fmin(in_core, (between - started) / GOALS);
        served = fmin(served, (wall_micros() - between) / GOALS);
    }
    request("DELETE", "", "");
    printf("%.0f %.0f\n", served, in_core);
    nav_grid_release(grid);
    free(level.costs);
    return 0;
}
