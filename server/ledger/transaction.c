// Atomic changes, and commits that several of them share.
//
// A group's first change begins a transaction, and each later one is a savepoint. The first needs
// none, and under one every statement costs more the more pages have changed. A thread that ends a
// change while others wait for the lock leaves the transaction open for them, and sleeps. The last
// commits for all, so that one sync of the disk serves the whole group, and a slower disk only
// makes larger groups.
#include "server/ledger/query.h"

// This bounds how long the first change of a group waits.
enum { LARGEST_GROUP = 16 };

struct GroupMember {
    GroupMember *next;
    bool is_settled;
    Error failure;
};

static void mark_busy(Ledger *ledger, double since) {
    __atomic_store(&ledger->busy_since, &since, __ATOMIC_RELAXED);
}

double ledger_busy_seconds(const Ledger *ledger) {
    double since;
    __atomic_load(&ledger->busy_since, &since, __ATOMIC_RELAXED);
    return since > 0 ? clock_seconds() - since : 0;
}

void ledger_begin(Ledger *ledger, Moment now) {
    __atomic_add_fetch(&ledger->arriving, 1, __ATOMIC_SEQ_CST);
    pthread_mutex_lock(&ledger->lock);
    __atomic_sub_fetch(&ledger->arriving, 1, __ATOMIC_SEQ_CST);
    mark_busy(ledger, clock_seconds());
    ledger->now = now;
    ledger->failure.kind = ERROR_NONE;
    RUN(ledger,
        ledger->group      ? "SAVEPOINT change"
        : ledger->writable ? "BEGIN IMMEDIATE"
                           : "BEGIN",
        NO_VALUES);
}

// Commits or abandons the transaction, and tells the group.
static void settle_group(Ledger *ledger) {
    bool is_missing = ledger->writable && !health_has_files(ledger);
    if (!is_missing) RUN(ledger, "COMMIT", NO_VALUES);
    if (is_missing || ledger->failure.kind)
        sqlite3_exec(ledger->database, "ROLLBACK", NULL, NULL, NULL);
    if (is_missing) {
        mark_busy(ledger, 0); // A watchdog must not end the process while it saves the last copy.
        health_rescue(ledger, &ledger->failure);
    }
    for (GroupMember *member = ledger->group; member; member = member->next) {
        member->is_settled = true;
        if (!member->failure.kind) member->failure = ledger->failure;
    }
    ledger->group = NULL, ledger->group_size = 0;
    pthread_cond_broadcast(&ledger->settled);
}

bool ledger_end(Ledger *ledger, Error *error) {
    // A statement left open would keep the write-ahead log from being reused.
    for (size_t i = 0; i < ledger->prepared.count; i++)
        if (sqlite3_stmt_busy(ledger->prepared.items[i].statement))
            sqlite3_reset(ledger->prepared.items[i].statement);
    if (ledger->group) RUN(ledger, "RELEASE change", NO_VALUES);
    GroupMember self = {ledger->group, false, ledger->failure};
    ledger->group = &self;

    // After a full disk SQLite may have undone the whole transaction, and then the group fails too.
    if (self.failure.kind && self.next &&
        sqlite3_exec(ledger->database, "ROLLBACK TO change; RELEASE change", NULL, NULL, NULL) ==
            SQLITE_OK)
        ledger->failure.kind = ERROR_NONE;
    if (ledger->failure.kind || ++ledger->group_size == LARGEST_GROUP ||
        !__atomic_load_n(&ledger->arriving, __ATOMIC_SEQ_CST))
        settle_group(ledger);
    mark_busy(ledger, 0);
    while (!self.is_settled) pthread_cond_wait(&ledger->settled, &ledger->lock);
    pthread_mutex_unlock(&ledger->lock);
    if (self.failure.kind) *error = self.failure;
    return !self.failure.kind;
}
