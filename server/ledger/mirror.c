// What a mirror cannot read from the ledger's file: the heartbeats, and the free space on its disk.
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>

#include "common/base/list.h"
#include "server/ledger/query.h"
#include "server/ledger/views.h"

enum { ROWS_AT_ONCE = 500, PATIENCE_SECONDS = 1 };
enum { MISSED_HEARTBEATS = 3, SLACK_SECONDS = 2 }; // After so long without one, a worker is silent.

typedef struct {
    struct HeartbeatRow {
        int64_t lease, job, account, worker, first_run;
        double work, rate, seconds_left;
    } * items;
    size_t count, capacity;
} HeartbeatRows;

// Takes the lock if it is free soon. ledger_begin would wait without end, and ledger_end would then
// wait for the disk.
static bool lock_soon(Ledger *ledger) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += PATIENCE_SECONDS;
    return ledger_busy_seconds(ledger) < PATIENCE_SECONDS &&
           pthread_mutex_timedlock(&ledger->lock, &until) == 0;
}

static bool read_more(Ledger *ledger, HeartbeatRows *heartbeats) {
    if (!lock_soon(ledger)) return false;
    ledger->failure.kind = ERROR_NONE;
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT lease, job, account, worker, repeats, work, rate, "
        "iif(due < last, due - ?, 1e99) FROM heartbeats WHERE lease > ? ORDER BY lease LIMIT ?",
        REAL(clock_seconds()),
        INTEGER(heartbeats->count ? heartbeats->items[heartbeats->count - 1].lease : 0),
        INTEGER(ROWS_AT_ONCE));
    while (query_step(ledger, rows)) {
        struct HeartbeatRow beat = {sqlite3_column_int64(rows, 0),  sqlite3_column_int64(rows, 1),
                                    sqlite3_column_int64(rows, 2),  sqlite3_column_int64(rows, 3),
                                    sqlite3_column_int64(rows, 4),  sqlite3_column_double(rows, 5),
                                    sqlite3_column_double(rows, 6), sqlite3_column_double(rows, 7)};
        if (!LIST_PUSH(heartbeats, beat)) query_fail_memory(ledger);
    }
    sqlite3_reset(rows);
    bool ok = !ledger->failure.kind;
    pthread_mutex_unlock(&ledger->lock);
    return ok;
}

void ledger_mirror_heartbeats(Ledger *mirror, Ledger *ledger) {
    HeartbeatRows heartbeats = {0};
    bool ok = true;
    for (size_t asked = 0; ok && heartbeats.count == asked; asked += ROWS_AT_ONCE)
        ok = read_more(ledger, &heartbeats);
    if (ok) RUN(mirror, "DELETE FROM heartbeats", NO_VALUES);
    for (size_t i = 0; ok && i < heartbeats.count; i++) {
        const struct HeartbeatRow *beat = &heartbeats.items[i];
        RUN(mirror,
            "INSERT INTO heartbeats (lease, job, account, worker, repeats, work, rate, due, last) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)",
            INTEGER(beat->lease), INTEGER(beat->job), INTEGER(beat->account), INTEGER(beat->worker),
            INTEGER(beat->first_run), REAL(beat->work), REAL(beat->rate), REAL(beat->seconds_left));
    }
    free(heartbeats.items);
}

// In a mirror, `due` is the time that a lease had left when it was copied. It is endless for a
// lease that no heartbeat renews.
void ledger_mirror_find_silent(Ledger *mirror, const CoordinatorConfig *config) {
    const double patience =
        MISSED_HEARTBEATS * config_heartbeat_seconds(config, ledger_leases_count(mirror)) +
        SLACK_SECONDS;
    RUN(mirror, "DELETE FROM silent_workers", NO_VALUES);
    RUN(mirror,
        "INSERT INTO silent_workers SELECT DISTINCT worker FROM heartbeats AS h INDEXED BY "
        "heartbeats_due "
        "WHERE due < ?1 AND NOT EXISTS (SELECT 1 FROM heartbeats INDEXED BY heartbeats_worker "
        "WHERE worker = h.worker AND due BETWEEN ?1 AND ?2)",
        REAL(config->lease_seconds - patience), REAL(config->lease_seconds));
    RUN(mirror, "UPDATE heartbeats SET rate = 0 WHERE worker IN silent_workers", NO_VALUES);
}

bool ledger_space(const Ledger *ledger, LedgerSpace *space) {
    const char *name = sqlite3_db_filename(ledger->database, "main");
    struct statvfs disk;
    struct stat file, log;
    if (statvfs(name, &disk) != 0 || stat(name, &file) != 0) return false;
    if (stat(sqlite3_filename_wal(name), &log) != 0) log.st_size = 0;
    *space = (LedgerSpace){.ledger = (double)(file.st_size + log.st_size),
                           .disk = (double)disk.f_blocks * (double)disk.f_frsize,
                           .disk_free = (double)disk.f_bavail * (double)disk.f_frsize};
    return true;
}
