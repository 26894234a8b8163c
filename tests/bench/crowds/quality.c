// How well crowds move, beside DetourCrowd on the same scenes. Each agent is sent by itself, to its
// own place, since Detour has no group orders. A run ends when all have passed the scene's gate.
#include "bench.h"
#include "detour.h"

enum { MIRRORS = 2 };

static const double DT = 0.05, LONGEST_SECONDS = 120;

static bool is_over(const trial_meter *meter) {
    return meter->passed == meter->plan->count || meter->time >= LONGEST_SECONDS;
}

static void run_detour(const trial *plan, trial_meter *meter) {
    detour *world = detour_create_trial(plan);
    for (size_t i = 0; i < plan->count; i++)
        detour_send(world, (int)i, (float[]){plan->agents[i].place.x, plan->agents[i].place.y});
    while (!is_over(meter)) {
        float flat[2 * TRIAL_AGENTS];
        nav_point positions[TRIAL_AGENTS];
        detour_step(world, DT);
        detour_read(world, flat);
        for (size_t i = 0; i < plan->count; i++)
            positions[i] = (nav_point){flat[2 * i], flat[2 * i + 1]};
        meter_observe(meter, positions, DT);
    }
    detour_destroy(world);
}

static void run_navd(const trial *plan, trial_meter *meter) {
    static nav_command commands[2 * TRIAL_AGENTS];
    nav_grid *grid =
        walled_grid(plan->cols, plan->rows, plan->radius, plan->walls, plan->wall_count);
    nav_crowd_def def = nav_crowd_defaults();
    nav_crowd *crowd = nav_crowd_create(grid, &def);
    require(crowd, "no crowd");
    for (size_t i = 0; i < plan->count; i++) {
        commands[2 * i] = (nav_command){NAV_COMMAND_ADD, .add = nav_agent_defaults()};
        commands[2 * i].add.id = i;
        commands[2 * i].add.at.point = plan->agents[i].start;
        commands[2 * i + 1] = (nav_command){NAV_COMMAND_MOVE_TO, &commands[2 * i].add.id, 1,
                                            .to.point = plan->agents[i].place};
    }
    for (size_t count = 2 * plan->count; !is_over(meter); count = 0) {
        nav_point positions[TRIAL_AGENTS];
        step_crowd(&crowd,
                   (nav_step_input){.dt = DT, .commands = commands, .command_count = count});
        for (size_t i = 0; i < plan->count; i++) positions[i] = nav_crowd_agent(crowd, i).position;
        meter_observe(meter, positions, DT);
    }
    nav_crowd_release(crowd);
    nav_grid_release(grid);
}

static void compare(const char *name, trial plan) {
    static trial_meter meter;
    for (int theirs = 0; theirs < 2; theirs++) {
        double time = 0, passed = 0, overlap = 0, detour_share = 0, jitter = 0;
        for (int i = 0; i < MIRRORS; i++) {
            trial varied = plan;
            trial_vary(&varied, 5 * i, i);
            meter_begin(&meter, &varied);
            (theirs ? run_detour : run_navd)(&varied, &meter);
            time += meter.time / MIRRORS;
            passed += 100.0 * meter.passed / plan.count / MIRRORS;
            overlap = fmax(overlap, 100 * meter.overlap);
            detour_share += 100 * meter_detour(&meter) / MIRRORS;
            jitter += meter_jitter(&meter) / MIRRORS;
        }
        printf("%-34s %-12s %8.1f %9.0f %10.0f %9.0f %8.2f\n", theirs ? "" : name,
               theirs ? "DetourCrowd" : "navd", time, passed, overlap, detour_share, jitter);
    }
}

void measure_quality(void) {
    printf("\n%-47s %8s %9s %10s %9s %8s\n", "", "time, s", "passed, %", "overlap, %", "detour, %",
           "jitter");
    compare("100 round a corner", trial_corner(100, 0.5));
    compare("144 through a choke 6 wide", trial_choke(144, 0.4, 6));
    compare("64 through a choke 2 wide", trial_choke(64, 0.4, 2));
    compare("64 meet 64 head-on", trial_meeting(64, 0.4, false));
    compare("25 meet 25 in a passage 2 wide", trial_passage(25, 0.4, 2, 20));
}
