#include "bench.h"

#include <dirent.h>
#include <getopt.h>

static const char USAGE[] =
    "usage: navd-bench [--only PARTS] [--map TEXT] [--simd LEVEL] [FOLDER...]\n\n"
    "A FOLDER holds Moving AI maps (NAME.map beside NAME.map.scen), or folders of them.\n"
    "The default is ../shared/maps, and with no maps there, generated ones.\n"
    "  --only PARTS  some of: paths,bakes,roads,fields,dynamic,bodies,smoothing,repairs,links,\n"
    "                any-angle,hexagons,terrain,tactics,scale,rooms,meshes,graphs\n"
    "  --map TEXT    only the maps with TEXT in their names\n";

static const struct {
    const char *name;
    void (*on_set)(map_set *set);
    void (*alone)(void);
} parts[] = {
    {"paths", bench_paths},
    {"bakes", bench_bakes},
    {"roads", bench_roads},
    {"fields", bench_fields},
    {"bodies", bench_bodies},
    {"smoothing", bench_smoothing},
    {"repairs", bench_repairs},
    {"any-angle", bench_any_angle},
    {"links", bench_links},
    {"hexagons", bench_hexagons},
    {"terrain", .alone = bench_terrain},
    {"tactics", .alone = bench_tactics},
    {"scale", .alone = bench_scale},
    {"rooms", .alone = bench_rooms},
    {"meshes", .alone = bench_meshes},
    {"graphs", .alone = bench_graphs},
};
enum { PARTS = sizeof parts / sizeof *parts };

static const char *only_parts, *only_maps = "";

static bool is_wanted(const char *part) {
    return !only_parts || strstr(only_parts, part);
}

static int run_set(map_set set) {
    for (int part = 0; set.count && part < PARTS; part++)
        if (parts[part].on_set && is_wanted(parts[part].name)) parts[part].on_set(&set);
    free_set(set);
    return set.count;
}

// Returns how many maps it found.
static int run_folder(const char *folder, int depth) {
    struct dirent **entries;
    int found = run_set(load_set(folder, only_maps));
    if (is_wanted("dynamic")) found += bench_dynamic(folder);
    int count = depth ? scandir(folder, &entries, NULL, alphasort) : -1;
    for (int i = 0; i < count; i++) {
        char path[1024];
        snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        if (entries[i]->d_name[0] != '.') found += run_folder(path, depth - 1);
        free(entries[i]);
    }
    if (count >= 0) free(entries);
    return found;
}

static nav_simd read_options(int argc, char **argv) {
    static const struct option options[] = {
        {"only", 1, NULL, 'o'}, {"map", 1, NULL, 'm'}, {"simd", 1, NULL, 's'}, {0}};
    nav_simd simd = NAV_SIMD_AUTO;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'o') only_parts = optarg;
        if (option == 'm') only_maps = optarg;
        while (option == 's' && strcmp(nav_simd_name(simd), optarg) != 0)
            if (++simd > NAV_SIMD_NEON) die("--simd names no level");
        if (option == '?') die(USAGE);
    }
    return simd == NAV_SIMD_AUTO ? nav_simd_best() : simd;
}

int main(int argc, char **argv) {
    nav_simd simd = read_options(argc, argv);
    start_bench(simd);
    printf("One thread, %s, CPU time, best of %d.\n", nav_simd_name(simd), PASSES);
    if (optind == argc && !run_folder("../shared/maps", 1))
        for (int muddy = 0; muddy < 2; muddy++) run_set(generate_set(muddy));
    for (int i = optind; i < argc; i++)
        if (!run_folder(argv[i], 1)) die("a folder holds no map with a scenario file");
    for (int part = 0; part < PARTS; part++)
        if (parts[part].alone && is_wanted(parts[part].name)) parts[part].alone();
    return 0;
}
