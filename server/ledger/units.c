// The table of units, which tile each job's line.
#include <string.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "server/ledger/query.h"

#define SELECT_UNIT "SELECT job, start, stop, state, lease, level, canary, reused FROM units "

static const char *const STATES[] = {"open", "leased", "done", "skipped", "parked", "covered"};

static bool read_unit(Ledger *ledger, sqlite3_stmt *row, Unit *unit) {
    if (!row) return false;
    *unit = unit_of(sqlite3_column_int64(row, 0), column_span(ledger, row, 1), UNIT_OPEN,
                    sqlite3_column_int64(row, 4));
    unit->level = (unsigned)sqlite3_column_int(row, 5);
    unit->canary = column_count(row, 6), unit->reused = sqlite3_column_double(row, 7);
    for (size_t state = 0; state < COUNT_OF(STATES); state++)
        if (!strcmp(STATES[state], column_text(row, 3))) unit->state = (UnitState)state;
    sqlite3_reset(row);
    return true;
}

// Finds the unit that holds a point.
static bool unit_at(Ledger *ledger, int64_t job, Point at, Unit *unit) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger, SELECT_UNIT "WHERE job = ? AND start <= ? ORDER BY start DESC LIMIT 1",
                   INTEGER(job), POINT(at));
    return read_unit(ledger, row, unit) && span_holds(unit->span, at);
}

// Finds the last unit that starts before a point.
static bool unit_before(Ledger *ledger, int64_t job, Point at, Unit *unit) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger, SELECT_UNIT "WHERE job = ? AND start < ? ORDER BY start DESC LIMIT 1",
                   INTEGER(job), POINT(at));
    return read_unit(ledger, row, unit);
}

bool ledger_unit_next(Ledger *ledger, int64_t job, Span *rest, Unit *unit) {
    if (span_is_empty(*rest) || !unit_at(ledger, job, rest->begin, unit)) return false;
    rest->begin = unit->span.end;
    return true;
}

bool ledger_unit_next_open(Ledger *ledger, int64_t job, Unit *unit) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   SELECT_UNIT "INDEXED BY units_open WHERE state = 'open' AND job = ? "
                               "AND (level, start) >= (?, ?) ORDER BY level, start",
                   INTEGER(job), INTEGER(unit->level), POINT(unit->span.end));
    return read_unit(ledger, row, unit);
}

void ledger_units_pending(Ledger *ledger, int64_t job, Span span, PendingList *pending) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT start, stop, level FROM units INDEXED BY units_pending WHERE state IN "
        "('open', 'leased', 'parked') AND job = ?1 AND start < ?3 AND stop > ?2 AND start >= "
        "coalesce((SELECT max(start) FROM units WHERE job = ?1 AND start <= ?2), ?2) ORDER BY "
        "start",
        INTEGER(job), POINT(span.begin), POINT(span.end));
    while (query_step(ledger, rows)) {
        PendingSpan unit = {column_span(ledger, rows, 0), (unsigned)sqlite3_column_int(rows, 2)};
        if (!LIST_PUSH(pending, unit)) query_fail_memory(ledger);
    }
}

bool ledger_unit_first_pending(Ledger *ledger, int64_t job, Unit *unit) {
    sqlite3_stmt *row =
        SELECT_ONE(ledger,
                   SELECT_UNIT "INDEXED BY units_pending WHERE state IN "
                               "('open', 'leased', 'parked') AND job = ? ORDER BY start",
                   INTEGER(job));
    return read_unit(ledger, row, unit);
}

static void put(Ledger *ledger, Unit unit) {
    RUN(ledger, "INSERT OR REPLACE INTO units VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?, ?)",
        INTEGER(unit.job), POINT(unit.span.begin), POINT(unit.span.end), TEXT(STATES[unit.state]),
        INTEGER(unit.lease), INTEGER(unit.level),
        TEXT(unit.state == UNIT_COVERED ? number_text(unit.canary).text : NULL), REAL(unit.reused));
}

// A covered unit keeps its own canary, so it is never joined, and must never be cut.
static bool joins(Unit unit, Unit neighbour) {
    return !unit.lease && unit.state != UNIT_COVERED && unit.state == neighbour.state &&
           unit.level == neighbour.level;
}

void ledger_unit_set(Ledger *ledger, Unit unit) {
    Unit left, right;
    bool has_left = unit_before(ledger, unit.job, unit.span.begin, &left);
    bool has_right = unit_at(ledger, unit.job, unit.span.end, &right);
    // Units without a lease join neighbours in the same state. Other neighbours are cut back.
    if (has_left && joins(unit, left)) {
        unit.span.begin = left.span.begin;
    } else if (has_left && point_before(unit.span.begin, left.span.end)) {
        left.span.end = unit.span.begin;
        put(ledger, left);
    }
    if (has_right && joins(unit, right)) {
        unit.span.end = right.span.end;
    } else if (has_right && point_before(right.span.begin, unit.span.end)) {
        right.span.begin = unit.span.end;
        put(ledger, right);
    }
    RUN(ledger, "DELETE FROM units WHERE job = ? AND start >= ? AND start < ?", INTEGER(unit.job),
        POINT(unit.span.begin), POINT(unit.span.end));
    put(ledger, unit);
}

void ledger_units_unpark(Ledger *ledger, int64_t job) {
    const char *sql = SELECT_UNIT "INDEXED BY units_parked WHERE state = 'parked' AND job = ?";
    for (Unit unit; read_unit(ledger, SELECT_ONE(ledger, sql, INTEGER(job)), &unit);)
        ledger_unit_set(ledger, unit_part(unit, unit.span, UNIT_OPEN, 0));
    RUN(ledger, "UPDATE jobs SET forgiven = (SELECT coalesce(max(id), 0) FROM leases) WHERE id = ?",
        INTEGER(job));
}
