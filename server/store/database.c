#include "store/database.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define DATABASE_FILE "navd.db"
#define LOG_FILE DATABASE_FILE "-wal"
#define NEW_FILE DATABASE_FILE ".new"

enum { APPLICATION_ID = 0x6e617664, FORMAT = 2 }; // "navd"

static const char schema[] =
    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF; PRAGMA auto_vacuum = INCREMENTAL;"
    "BEGIN; PRAGMA application_id = 0x6e617664; PRAGMA user_version = 2;"
    "CREATE TABLE checkpoint (id INTEGER PRIMARY KEY, checksum INTEGER, data BLOB);"
    "CREATE TABLE commits (id INTEGER PRIMARY KEY, checksum INTEGER, data BLOB);"
    "CREATE TABLE bases (id INTEGER PRIMARY KEY, family INTEGER, checksum INTEGER, data BLOB);"
    "CREATE TABLE images (name TEXT, generation INTEGER, base INTEGER, checksum INTEGER, data "
    "BLOB);"
    "CREATE INDEX bases_by_family ON bases (family);"
    "CREATE INDEX images_by_base ON images (base);"
    "COMMIT; PRAGMA journal_mode = WAL;";

// With an exclusive lock, the log needs no shared memory, and so no third file.
static const char options[] = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY;";
static const char later_options[] = "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
                                    "PRAGMA journal_size_limit = 4194304;";

// The terrain that a family's bake measured has the family's number negated, and goes with the
// family's last base.
#define DROP_UNUSED_BASES                                                                          \
    "DELETE FROM bases WHERE family >= 0 AND id NOT IN (SELECT base FROM images);"                 \
    "DELETE FROM bases WHERE family < 0 AND -family NOT IN (SELECT family FROM bases);"            \
    "PRAGMA incremental_vacuum"

#define IS_UNFINISHED "generation > (SELECT coalesce(max(id), 0) FROM checkpoint)"

static const char finish_checkpoint[] =
    "DELETE FROM images WHERE generation < ?1 AND (base < 0 OR " IS_UNFINISHED
    "  OR name IN (SELECT name FROM images WHERE generation = ?1));"
    "DELETE FROM checkpoint; INSERT INTO checkpoint VALUES (?1, ?4, ?5);"
    "DELETE FROM commits WHERE id <= ?2;" DROP_UNUSED_BASES;
static const char drop_unfinished[] =
    "DELETE FROM images WHERE " IS_UNFINISHED ";" DROP_UNUSED_BASES;

// ?1 is the row's id, ?2 `other`, ?3 its name, ?4 the checksum and ?5 the data. A query gives an
// id, and then perhaps a checksum and data.
static const char *const statements[STATEMENT_COUNT] = {
    [READ_CHECKPOINT] = "SELECT id, checksum, data FROM checkpoint",
    [READ_COMMITS] = "SELECT id, checksum, data FROM commits ORDER BY id",
    // Up to a generation, with those of one base together.
    [READ_IMAGES] = "SELECT base, checksum, data FROM images WHERE generation <= ?1 ORDER BY base",
    [READ_BASE] = "SELECT id, checksum, data FROM bases WHERE id = ?1",
    // Of a family.
    [READ_LATEST_BASE] = "SELECT max(id) FROM bases WHERE family = ?1",
    [READ_LAST_BASE_ID] = "SELECT max(id) FROM bases",
    [READ_LAST_GENERATION] = "SELECT max(generation) FROM images",
    [ADD_COMMIT] = "INSERT INTO commits VALUES (?1, ?4, ?5)",
    // `other` is the family.
    [ADD_BASE] = "INSERT INTO bases VALUES (?1, ?2, ?4, ?5)",
    // The id is the generation, and `other` the base: 0 for a graph, or TOMBSTONE.
    [ADD_IMAGE] = "INSERT INTO images VALUES (?3, ?1, ?2, ?4, ?5)",
    // The id is the generation, and `other` the last commit that it makes needless.
    [FINISH_CHECKPOINT] = finish_checkpoint,
    [DROP_UNFINISHED] = drop_unfinished,
};

bool fail_damaged(failure *error, const char *format, ...) {
    if (error->code) return false;
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, CODE_INTERNAL, format, arguments);
    va_end(arguments);
    return failure_prefix(error, "the store is damaged: ");
}

static bool fail_as_sqlite_did(const database *db, failure *error) {
    int status = sqlite3_errcode(db->connection), cause = sqlite3_system_errno(db->connection);
    const char *message = sqlite3_errmsg(db->connection);
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR)
        return fail_damaged(error, "%s", message);
    if (status == SQLITE_BUSY) return fail(error, CODE_UNAVAILABLE, "another program is using it");
    if (cause && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN))
        message = uv_strerror(uv_translate_sys_error(cause));
    return fail(error, CODE_RESOURCE_EXHAUSTED, "%s", message);
}

static bool execute(database *db, const char *sql, failure *error) {
    return sqlite3_exec(db->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
           fail_as_sqlite_did(db, error);
}

static sqlite3_int64 checksum_of(text data) {
    return (sqlite3_int64)crc32_z(0, (const Bytef *)data.data, data.size);
}

static bool bind_row(sqlite3_stmt *s, const row *values) {
    sqlite3_bind_int64(s, 1, (sqlite3_int64)values->id);
    sqlite3_bind_int64(s, 2, (sqlite3_int64)values->other);
    sqlite3_bind_text(s, 3, values->name, -1, SQLITE_STATIC);
    if (sqlite3_bind_parameter_count(s) < 5) return true;
    sqlite3_bind_int64(s, 4, checksum_of(values->data));
    return sqlite3_bind_blob64(s, 5, values->data.data, values->data.size, SQLITE_STATIC) ==
           SQLITE_OK;
}

static bool give_row(sqlite3_stmt *s, row_reader *read, void *context, failure *error) {
    row found = {.id = (uint64_t)sqlite3_column_int64(s, 0)};
    if (sqlite3_column_count(s) > 1) {
        found.data.data = sqlite3_column_blob(s, 2);
        found.data.size = (size_t)sqlite3_column_bytes(s, 2);
        if (checksum_of(found.data) != sqlite3_column_int64(s, 1))
            return fail_damaged(error, "a checksum does not match");
    }
    return read(context, &found, error);
}

static bool run(database *db, sqlite3_stmt *s, const row *values, row_reader *read, void *context,
                failure *error) {
    if (!bind_row(s, values))
        return fail(error, CODE_RESOURCE_EXHAUSTED, "%zu bytes are too many for a row",
                    values->data.size);
    int status;
    while ((status = sqlite3_step(s)) == SQLITE_ROW)
        if (read && !give_row(s, read, context, error)) break;
    if (status != SQLITE_ROW && status != SQLITE_DONE) fail_as_sqlite_did(db, error);
    sqlite3_reset(s);
    return status == SQLITE_DONE;
}

static bool run_each(database *db, const char *sql, const row *values, row_reader *read,
                     void *context, failure *error) {
    bool ok = true;
    for (sqlite3_stmt *s; ok && *sql; sqlite3_finalize(s)) {
        if (sqlite3_prepare_v2(db->connection, sql, -1, &s, &sql) != SQLITE_OK)
            return fail_as_sqlite_did(db, error);
        ok = run(db, s, values, read, context, error);
    }
    return ok;
}

bool database_read(database *db, statement which, uint64_t id, row_reader *read, void *context,
                   failure *error) {
    uv_mutex_lock(&db->lock);
    bool ok = run_each(db, statements[which], &(row){.id = id}, read, context, error);
    uv_mutex_unlock(&db->lock);
    return ok;
}

// Only commits need to wait for the disk: the rest can be made again from them.
static bool choose_syncing(database *db, bool syncs, failure *error) {
    if (syncs == db->is_syncing) return true;
    if (!execute(db, syncs ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL", error))
        return false;
    db->is_syncing = syncs;
    return true;
}

// A store of an earlier format keeps that until something is written to it.
static bool upgrade(database *db, failure *error) {
    if (db->is_of_earlier_format && !execute(db, "PRAGMA user_version = 2", error)) return false;
    db->is_of_earlier_format = false;
    return true;
}

static bool transact(database *db, statement which, const row *values, failure *error) {
    if (!upgrade(db, error)) return false;
    if (!choose_syncing(db, which == ADD_COMMIT && db->syncs_commits, error)) return false;
    if (which == ADD_COMMIT) return run(db, db->add_commit, values, NULL, NULL, error);
    if (execute(db, "BEGIN", error) && run_each(db, statements[which], values, NULL, NULL, error) &&
        execute(db, "COMMIT", error))
        return true;
    execute(db, "ROLLBACK", &(failure){0});
    return false;
}

static bool empty_log(database *db) {
    return sqlite3_wal_checkpoint_v2(db->connection, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL,
                                     NULL) == SQLITE_OK;
}

// SQLite's log holds many versions of the same pages, so emptying it often makes room.
bool database_write(database *db, statement which, const row *values, failure *error) {
    uv_mutex_lock(&db->lock);
    failure first = {0};
    bool ok = transact(db, which, values, &first) ||
              (empty_log(db) && transact(db, which, values, &first));
    if (ok && which == ADD_COMMIT) directory_write_mark(&db->directory, values->id);
    uv_mutex_unlock(&db->lock);
    return ok || fail(error, first.code, "%s", first.message);
}

static bool connect_to(database *db, const char *file, int flags, failure *error) {
    char path[PATH_MAX];
    // Without "./", SQLite could read a relative path as a URI.
    snprintf(path, sizeof path, "%s%s/%s", *db->directory.path == '/' ? "" : "./",
             db->directory.path, file);
    flags |= SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &db->connection, flags, NULL) != SQLITE_OK)
        return fail_as_sqlite_did(db, error);
    return !sqlite3_db_readonly(db->connection, "main") ||
           fail_invalid(error, "%s is not writable", file);
}

// It is made aside, so an empty or half-made file under the real name is always damage.
static bool create(database *db, failure *error) {
    if (directory_has(&db->directory, LOG_FILE))
        return fail_damaged(error, LOG_FILE " is there, but " DATABASE_FILE " is not");
    directory_remove_mark(&db->directory);
    unlinkat(db->directory.descriptor, NEW_FILE, 0);
    bool ok = connect_to(db, NEW_FILE, SQLITE_OPEN_CREATE, error) && execute(db, schema, error);
    sqlite3_close(db->connection);
    db->connection = NULL;
    return ok && directory_rename(&db->directory, NEW_FILE, DATABASE_FILE, error);
}

static bool take_number(void *number, const row *found, failure *error) {
    (void)error;
    *(uint64_t *)number = found->id;
    return true;
}

bool database_read_number(database *db, statement which, uint64_t id, uint64_t *number,
                          failure *error) {
    return database_read(db, which, id, take_number, number, error);
}

static bool ask(database *db, const char *sql, uint64_t *answer, failure *error) {
    return run_each(db, sql, &(row){0}, take_number, answer, error);
}

static bool check(database *db, failure *error) {
    uint64_t application = 0, format = 0, is_sound = 0;
    if (!ask(db, "PRAGMA application_id", &application, error) ||
        !ask(db, "PRAGMA user_version", &format, error))
        return false;
    if (application != APPLICATION_ID || !format)
        return fail_damaged(error, DATABASE_FILE " is not a navd store");
    if (format > FORMAT)
        return fail_invalid(
            error, "the store is of format %" PRIu64 ", from a newer navd; this one reads up to %d",
            format, FORMAT);
    db->is_of_earlier_format = format < FORMAT;
    return ask(db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check", &is_sound, error) &&
           (is_sound || fail_damaged(error, DATABASE_FILE " fails SQLite's integrity check"));
}

// SQLite would delete the log of an empty file.
static bool check_size(const database *db, failure *error) {
    struct stat file;
    return fstatat(db->directory.descriptor, DATABASE_FILE, &file, 0) != 0 || file.st_size ||
           fail_damaged(error, DATABASE_FILE " is empty");
}

static void keep_log_at_close(database *db, bool keeps) {
    sqlite3_db_config(db->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keeps, NULL);
}

bool database_open(database *db, const char *path, bool syncs_commits, failure *error) {
    *db = (database){.syncs_commits = syncs_commits};
    uv_mutex_init_recursive(&db->lock);
    if (!directory_open(&db->directory, path, error) ||
        (!directory_has(&db->directory, DATABASE_FILE) && !create(db, error)) ||
        !check_size(db, error) || !connect_to(db, DATABASE_FILE, 0, error))
        return false;
    keep_log_at_close(db, directory_has(&db->directory, LOG_FILE));
    return execute(db, options, error) && check(db, error) && execute(db, later_options, error);
}

bool database_accept(database *db, uint64_t last_commit, failure *error) {
    uint64_t marked = directory_read_mark(&db->directory);
    if (marked > last_commit)
        return fail_damaged(error,
                            "it ends at commit %" PRIu64 " of %" PRIu64
                            "; to go on without the rest, remove " MARK_FILE,
                            last_commit, marked);
    if (sqlite3_prepare_v2(db->connection, statements[ADD_COMMIT], -1, &db->add_commit, NULL))
        return fail_as_sqlite_did(db, error);
    keep_log_at_close(db, false);
    db->is_accepted = true;
    return true;
}

void database_close(database *db) {
    sqlite3_finalize(db->add_commit);
    sqlite3_close(db->connection);
    if (db->is_accepted && !directory_has(&db->directory, LOG_FILE))
        directory_remove_mark(&db->directory);
    directory_close(&db->directory);
    uv_mutex_destroy(&db->lock);
}
