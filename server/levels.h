// --maps: a client inside the daemon, which makes an ordinary ImportGrid call for each map file
// that is new or has changed.
#pragma once

#include "rpc/call.h"

typedef struct level_loader {
    session session;
    table levels; // the fingerprint of each grid's file, by the grid's name
    table parts;  // the names of files that belong to a map, as a tileset or its image does
    arena arena;  // for the items of both
    struct load_pass *pass; // the running pass over the folder, or NULL
    bool is_reload;         // so a bad file is logged, and the pass goes on
    bool is_stopping;
    bool wants_another_pass;
    failure error; // why the first pass failed
} level_loader;

// levels_stop must follow, before the store is closed.
void levels_init(level_loader *loader, service *owner);

// The first pass, which runs the loop until it is done. It stops at the first file that fails.
bool levels_load(level_loader *loader, failure *error);

// Starts another pass in the background, after any that is running.
void levels_reload(level_loader *loader);

// Cancels any pass, running the loop until it has ended, and frees the loader's memory.
void levels_stop(level_loader *loader);
