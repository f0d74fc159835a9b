// What a mirror cannot read from the ledger's file: the heartbeats, and the free space on its disk.
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>

#include "common/base/list.h"
#include "server/ledger/query.h"
#include "server/ledger/views.h"

enum { ROWS_AT_ONCE = 500, PATIENCE_SECONDS = 1 };

typedef struct {
    struct HeartbeatRow {
        int64_t lease, job, account, worker, first_run;
        double work, rate;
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
    sqlite3_stmt *rows =
        SELECT_ALL(ledger,
                   "SELECT lease, job, account, worker, repeats, work, rate FROM heartbeats "
                   "WHERE lease > ? ORDER BY lease LIMIT ?",
                   INTEGER(heartbeats->count ? heartbeats->items[heartbeats->count - 1].lease : 0),
                   INTEGER(ROWS_AT_ONCE));
    while (query_step(ledger, rows)) {
        struct HeartbeatRow beat = {sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
                                    sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3),
                                    sqlite3_column_int64(rows, 4), sqlite3_column_double(rows, 5),
                                    sqlite3_column_double(rows, 6)};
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
            "VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0)",
            INTEGER(beat->lease), INTEGER(beat->job), INTEGER(beat->account), INTEGER(beat->worker),
            INTEGER(beat->first_run), REAL(beat->work), REAL(beat->rate));
    }
    free(heartbeats.items);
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
