// Listing the numbers that the ledger's jobs have, in order and a page at a time. No table has a
// row for each number, so the numbers of a page are gathered from the jobs.
#include <inttypes.h>
#include <stdlib.h>

#include "server/ledger/coverage.h"
#include "server/ledger/numbers.h"
#include "server/ledger/objects.h"

// The least indices so far, in order. There is room for twice as many as are wanted.
typedef struct {
    uint64_t *items;
    size_t count, wanted;
} Indices;

static int compare_indices(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void keep_least(Indices *indices, size_t had) {
    uint64_t *items = indices->items;
    if (had && had < indices->count && items[had] <= items[had - 1])
        qsort(items, indices->count, sizeof *items, compare_indices);
    size_t kept = 0;
    for (size_t i = 0; i < indices->count && kept < indices->wanted; i++)
        if (!kept || items[i] != items[kept - 1]) items[kept++] = items[i];
    indices->count = kept;
}

static void add_from_job(Ledger *ledger, int64_t id, int64_t list, uint64_t first,
                         Indices *indices) {
    size_t had = indices->count;
    Job *job = list ? NULL : ledger_scan_open(ledger, id, 0);
    if (job)
        indices->count +=
            job->search->coverage->list(job, first, indices->items + had, indices->wanted);
    job_close(job);
    sqlite3_stmt *rows = SELECT_ALL(
        ledger, "SELECT number FROM listed WHERE list = ? AND number >= ? ORDER BY number LIMIT ?",
        INTEGER(list), INDEX(first), INTEGER((int64_t)indices->wanted));
    while (query_step(ledger, rows)) indices->items[indices->count++] = column_index(rows, 0);
    keep_least(indices, had);
}

// Returns one of the series' jobs, which can name its numbers, or 0 if none has numbers from there
// on.
static int64_t gather(Ledger *ledger, int64_t job, NumberCursor from, Indices *indices) {
    sqlite3_stmt *rows = SELECT_ALL(
        ledger,
        "SELECT id, list, first_number FROM jobs INDEXED BY jobs_by_number WHERE series = ? "
        "AND last_number >= ? AND ? IN (0, id) ORDER BY first_number",
        INTEGER(from.series), INDEX(from.index), INTEGER(job));
    int64_t any = 0;
    indices->count = 0;
    while (query_step(ledger, rows) &&
           (indices->count < indices->wanted ||
            column_index(rows, 2) < indices->items[indices->count - 1])) {
        add_from_job(ledger, sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1),
                     from.index, indices);
        if (!any) any = sqlite3_column_int64(rows, 0);
    }
    return any;
}

static int64_t series_after(Ledger *ledger, int64_t job, int64_t series) {
    return SELECT_INTEGER(ledger,
                          "SELECT series FROM jobs INDEXED BY jobs_by_number WHERE series > ? "
                          "AND ? IN (0, id) ORDER BY series LIMIT 1",
                          INTEGER(series), INTEGER(job));
}

// A page holds numbers of one series only.
json_t *ledger_report_numbers(Ledger *ledger, int64_t job, NumberCursor from, size_t limit) {
    Indices indices = {calloc(2 * (limit + 1), sizeof(uint64_t)), 0, limit + 1};
    if (!indices.items) return query_fail_memory(ledger), NULL;
    if (!from.series) from.series = series_after(ledger, job, 0);
    int64_t any = from.series ? gather(ledger, job, from, &indices) : 0;
    Job *namer = any ? ledger_scan_open(ledger, any, 0) : NULL;
    json_t *numbers = json_array();
    for (size_t i = 0; namer && i < LESSER(indices.count, limit); i++) {
        uint64_t index = indices.items[i];
        wire_append(&numbers, ledger_report_depth(ledger, namer->search,
                                                  (NumberRange){from.series, index, index},
                                                  namer->search->coverage->name(namer, index)));
    }
    NumberCursor next = indices.count > limit
                            ? (NumberCursor){from.series, indices.items[limit]}
                            : (NumberCursor){series_after(ledger, job, from.series), 0};
    job_close(namer);
    free(indices.items);
    return json_pack("{s:o, s:o}", "numbers", numbers, "next",
                     next.series ? json_sprintf("%" PRId64 ":%" PRIu64, next.series, next.index)
                                 : json_null());
}
