// The worker's announcements of finds, its line for each unit, and its credit in words.
#include "worker/summary.h"

#include <string.h>

#include "common/protocol/reply.h"

const char *summary_unit(const Search *search) {
    return strcmp(search->display.work_unit, "k") ? search->display.work_unit : "candidates";
}

Text summary_credit(const json_t *summary, SearchTable searches) {
    if (!summary) return (Text){""};
    Error unknown;
    const Search *search = search_find(searches, reply_text(summary, "search").text, &unknown);
    const double ghz_days = reply_number(summary, "ghz_days");
    Text work = ghz_days > 0 ? text_of(ghz_days < 100 ? "%.3g GHz-days" : "%.0f GHz-days", ghz_days)
                             : text_of("%s %s", text_quantity(reply_number(summary, "work")).text,
                                       search ? summary_unit(search) : "");
    return text_of("%s, %s", work.text, text_count(reply_number(summary, "finds"), "find").text);
}

// An entry that is no factor is the name of a prime. Its list, such as "probable_primes", says of
// what kind.
static Text describe(const json_t *found) {
    const json_t *entry = json_object_get(found, "entry");
    if (json_is_object(entry)) return reply_factor(entry);
    Text kind = reply_text(found, "list");
    for (char *gap = kind.text; (gap = strchr(gap, '_'));) *gap = ' ';
    return text_of("%s is a %.*s", reply_clean(entry).text, (int)strlen(kind.text) - 1, kind.text);
}

void summary_announce(const json_t *summary, const Log *log) {
    size_t i;
    const json_t *found;
    json_array_foreach (json_object_get(summary, "found"), i, found)
        log_line(log, LOG_INFO, "found: %s%s", describe(found).text,
                 json_is_true(json_object_get(found, "new")) ? "" : " (known already)");
}

void summary_log_unit(const json_t *summary, SearchTable searches, const char *outcome,
                      const Result *result, const Log *log) {
    if (!summary)
        return log_line(log, LOG_INFO, "result %s (to %s, %.1f s)", outcome,
                        point_text(result->reached).text, result->seconds);
    log_line(log, LOG_INFO, "job %.0f (%s): result %s; %zu found in %.1f s; credit so far: %s",
             reply_number(summary, "job"), reply_text(summary, "title").text, outcome,
             json_array_size(json_object_get(summary, "found")), result->seconds,
             summary_credit(summary, searches).text);
}
