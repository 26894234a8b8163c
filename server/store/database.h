// The SQLite file. Each row is a checksummed message with the few columns that it is found by. Any
// thread may read and write; they take turns.
#pragma once

#include <sqlite3.h>
#include <uv.h>

#include "base/text.h"
#include "store/directory.h"

// What each takes from a `row`, or gives, is beside its SQL.
typedef enum statement {
    READ_CHECKPOINT,
    READ_COMMITS,
    READ_IMAGES,
    READ_BASE,
    READ_LATEST_BASE,
    READ_LAST_BASE_ID,
    READ_LAST_GENERATION,
    ADD_COMMIT,
    ADD_BASE,
    ADD_IMAGE,
    FINISH_CHECKPOINT,
    DROP_UNFINISHED,
    STATEMENT_COUNT,
} statement;

typedef struct row {
    uint64_t id, other;
    const char *name;
    text data;
} row;

// The base of an image that records a deletion.
#define TOMBSTONE UINT64_MAX

// The family under which `bases` keeps the terrain that a family's bake measured.
static inline uint64_t baked_terrain_key(uint64_t family) {
    return -family;
}

// Returns false, with the error set, to stop. The row lasts until it returns.
typedef bool row_reader(void *context, const row *, failure *error);

typedef struct database {
    directory directory;
    sqlite3 *connection;
    sqlite3_stmt *add_commit;
    uv_mutex_t lock;
    bool syncs_commits, is_syncing, is_accepted, is_of_earlier_format;
} database;

// Opens or makes the store, and checks its format and structure. It writes nothing to one that
// exists until database_accept. Either way, database_close must follow.
bool database_open(database *db, const char *path, bool syncs_commits, failure *error);

// For when all has been read, and the journal was found to end at `last_commit`.
bool database_accept(database *db, uint64_t last_commit, failure *error);

void database_close(database *db);

bool database_read(database *db, statement which, uint64_t id, row_reader *read, void *context,
                   failure *error);

// For a query that gives one id.
bool database_read_number(database *db, statement which, uint64_t id, uint64_t *number,
                          failure *error);

// One transaction.
bool database_write(database *db, statement which, const row *values, failure *error);

bool fail_damaged(failure *error, const char *format, ...) PRINTF_LIKE(2);
