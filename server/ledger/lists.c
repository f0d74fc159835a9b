// The tables of the numbers that lists name, and of how many numbers a job has at each bit level.
#include "server/ledger/numbers.h"
#include "server/ledger/objects.h"

int64_t ledger_list_id(const Job *job) {
    return job->search->lists && *job->input.hash.text ? series_id(job->input.hash.text) : 0;
}

void ledger_list_add(Ledger *ledger, int64_t list, ListedNumber number) {
    RUN(ledger, "INSERT OR IGNORE INTO listed VALUES (?, ?, ?)", INTEGER(list), INDEX(number.index),
        INTEGER(number.bits));
}

unsigned ledger_imported_bits(Ledger *ledger, NumberRange number) {
    return (unsigned)SELECT_INTEGER(
        ledger,
        "SELECT max(bits) FROM jobs INDEXED BY jobs_with_lists CROSS JOIN listed USING (list) "
        "WHERE jobs.list AND series = ?1 AND first_number <= ?2 AND last_number >= ?2 "
        "AND state != 'cancelled' AND number = ?2",
        INTEGER(number.series), INDEX(number.first));
}

void ledger_levels_add(Ledger *ledger, int64_t job, const LevelCounts *change) {
    for (int64_t bits = 0; bits < LEVEL_COUNT; bits++)
        if (change->numbers[bits])
            RUN(ledger,
                "INSERT INTO levels VALUES (?, ?, ?) "
                "ON CONFLICT DO UPDATE SET numbers = numbers + excluded.numbers",
                INTEGER(job), INTEGER(bits), INTEGER(change->numbers[bits]));
}

void ledger_levels_report(Ledger *ledger, int64_t job, json_t *status) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger, "SELECT bits, numbers FROM levels WHERE job = ? AND numbers ORDER BY bits",
        INTEGER(job));
    json_t *levels = json_array();
    int64_t ended = 0;
    while (query_step(ledger, rows))
        if (sqlite3_column_int(rows, 0) == LEVEL_LEFT)
            ended = sqlite3_column_int64(rows, 1);
        else
            wire_append(&levels, row_object(ledger, rows));
    if (levels && !ended && !json_array_size(levels)) return json_decref(levels);
    row_set(ledger, status, "levels", levels);
    row_set(ledger, status, "numbers_ended", json_integer(ended));
}
