#include "store/crashes.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/list.h"

#define CRASH_FILE "navd.crashes"

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

// A signal handler can have no other state.
static struct sigaction usual_actions[COUNT_OF(crash_signals)];
static atomic_int folder;
static _Atomic uint64_t watched_change; // 0 for none

static void on_crash(int number) {
    uint64_t change = watched_change;
    int file = openat(folder, CRASH_FILE, O_WRONLY | O_CREAT | O_APPEND, 0666);
    ssize_t written = write(file, &change, sizeof change);
    (void)written;
    crashes_unwatch();
    raise(number);
}

void crashes_watch(const directory *d, uint64_t change) {
    folder = d->descriptor;
    if (atomic_exchange(&watched_change, change)) return;
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &(struct sigaction){.sa_handler = on_crash}, &usual_actions[i]);
}

void crashes_unwatch(void) {
    if (!atomic_exchange(&watched_change, 0)) return;
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &usual_actions[i], NULL);
}

void crashes_read(const directory *d, buffer *changes) {
    int file = openat(d->descriptor, CRASH_FILE, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    for (uint64_t change; read(file, &change, sizeof change) == sizeof change;)
        buffer_append(changes, &change, sizeof change);
    close(file);
}

void crashes_forget(const directory *d) {
    unlinkat(d->descriptor, CRASH_FILE, 0);
}
