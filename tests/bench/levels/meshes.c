#include "bench.h"
#include "levels.h"

enum { MAX_TRIANGLES = 1 << 20, ROOM = 8, ROOMS = 6, STAIRS = 12 };
static const float STOREY = 3;

static level_mesh empty_mesh(void) {
    level_mesh mesh = {malloc(sizeof(float[9]) * MAX_TRIANGLES), 0};
    REQUIRE(mesh.vertices);
    return mesh;
}

static void add_triangle(level_mesh *mesh, const float *a, const float *b, const float *c) {
    REQUIRE(mesh->triangles < MAX_TRIANGLES);
    const float *corners[] = {a, b, c};
    for (size_t i = 0; i < 3; i++)
        memcpy(mesh->vertices + 9 * mesh->triangles + 3 * i, corners[i], sizeof(float[3]));
    mesh->triangles++;
}

level_mesh read_obj(const char *path) {
    level_mesh mesh = empty_mesh(), corners = empty_mesh();
    FILE *file = fopen(path, "r");
    size_t count = 0;
    for (char line[4096]; file && fgets(line, sizeof line, file);) {
        char *rest = line + 1;
        if (*rest != ' ') continue;
        for (int i = 0; *line == 'v' && i < 3 && count < 9 * (size_t)MAX_TRIANGLES; i++)
            corners.vertices[count++] = strtof(rest, &rest);
        const float *fan[3] = {0};
        for (long index, seen = 0; *line == 'f' && (index = strtol(rest, &rest, 10)); seen++) {
            REQUIRE(index > 0 && 3 * (size_t)index <= count);
            rest += strcspn(rest, " ");
            fan[1] = fan[2];
            fan[seen ? 2 : 0] = corners.vertices + 3 * (index - 1);
            if (seen > 1) add_triangle(&mesh, fan[0], fan[1], fan[2]);
        }
    }
    if (file) (void)fclose(file);
    free(corners.vertices);
    return mesh;
}

static void add_ground(level_mesh *mesh, float x0, float z0, float x1, float z1, float y) {
    add_triangle(mesh, (float[]){x0, y, z0}, (float[]){x0, y, z1}, (float[]){x1, y, z1});
    add_triangle(mesh, (float[]){x0, y, z0}, (float[]){x1, y, z1}, (float[]){x1, y, z0});
}

static void add_wall(level_mesh *mesh, float x0, float z0, float x1, float z1, float y) {
    add_triangle(mesh, (float[]){x0, y, z0}, (float[]){x1, y, z1}, (float[]){x1, y + STOREY, z1});
    add_triangle(mesh, (float[]){x0, y, z0}, (float[]){x1, y + STOREY, z1},
                 (float[]){x0, y + STOREY, z0});
}

// A room has its west and north walls, each with a door in the middle.
static void add_room(level_mesh *mesh, float x, float z, float y, bool has_stairs, bool is_top) {
    for (int half = 0; half < 2 && !is_top; half++) {
        add_wall(mesh, x, z + 5 * half, x, z + 5 * half + 3, y);
        add_wall(mesh, x + 5 * half, z, x + 5 * half + 3, z, y);
    }
    if (!has_stairs) {
        add_ground(mesh, x, z, x + ROOM, z + ROOM, y);
        return;
    }
    add_ground(mesh, x, z, x + ROOM, z + 5.5f, y);
    add_ground(mesh, x, z + 5.5f, x + 2, z + ROOM, y);
    add_ground(mesh, x + 6, z + 5.5f, x + ROOM, z + ROOM, y);
    for (int i = 0; i < STAIRS; i++)
        add_ground(mesh, x + 2 + 4.0f * i / STAIRS, z + 5.5f, x + 2 + 4.0f * (i + 1) / STAIRS,
                   z + ROOM, y - STOREY + STOREY * (i + 1) / STAIRS);
}

level_mesh generate_building(int storeys) {
    level_mesh mesh = empty_mesh();
    for (int storey = 0; storey < storeys; storey++)
        for (int room = 0; room < ROOMS * ROOMS; room++) {
            int col = room % ROOMS, row = room / ROOMS;
            bool has_stairs =
                storey && row == ROOMS - 1 && (col == storey % 2 || col == ROOMS - 1 - storey % 2);
            add_room(&mesh, col * ROOM, row * ROOM, storey * STOREY, has_stairs,
                     storey == storeys - 1);
        }
    return mesh;
}
