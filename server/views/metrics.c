// The metrics, in Prometheus's text format.
#include "server/views/metrics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/ledger/credits.h"

// Each label's value is a series that Prometheus keeps, so jobs and volunteers are capped.
enum { MOST_JOBS = 100, MOST_VOLUNTEERS = 100 };

// A metric whose name ends in _total is a counter. `key` is the member of a view's row that holds
// the value.
typedef struct {
    const char *name, *key, *help;
} Metric;

// A label takes its value from the member `key` of a row. No label is named "job", since Prometheus
// uses that name itself.
typedef struct {
    const char *name, *key;
} Label;

// clang-format off
static const Metric TOTALS[] = {
    {"factors", "factor_count", "Factors in all jobs."},
    {"leases", "units_leased", "Leases that are out."},
    {"units_parked", "units_parked", "Spans that failed on three machines, and wait for the operator."},
    {"results_accepted_total", "results_accepted", "First runs that passed every check."},
    {"results_rejected_total", "results_rejected", "Results that failed a check."},
    {"volunteers", "volunteers", "Volunteers who were ever given a token."},
    {"on_factor_waiting", "factors_unannounced", "Factors that wait for --on-factor."},
    {0},
};
static const Metric OF_SEARCHES[] = {
    {"search_work_rate", "rate", "Work a second as the workers report it, in the search's unit."},
    {"search_workers", "workers", "Devices that hold a lease of the search."},
    {0},
};
static const Metric OF_JOBS[] = {
    {"job_progress_ratio", "progress", "How far the job is; 1 only once it is complete."},
    {"job_work", "work", "The work of the whole job, in its search's unit."},
    {"job_work_done", "work_done", "The work that has been accepted, or needs no search."},
    {"job_work_checked", "work_checked", "The work that another account has run again."},
    {"job_work_rate", "rate", "Work a second as the workers report it."},
    {"job_eta_seconds", "eta_seconds", "The time left at that rate; absent while it is 0."},
    {"job_factors", "factor_count", "The job's factors."},
    {"job_leases", "units_leased", "The job's leases that are out."},
    {"job_units_parked", "units_parked", "The job's parked spans."},
    {"job_checks_waiting", "checks_waiting", "Spans that wait for a second run."},
    {"job_results_rejected_total", "units_rejected", "The job's results that failed a check."},
    {0},
};
static const Metric OF_VOLUNTEERS[] = {
    {"volunteer_units_done", "units_done", "The volunteer's results that stand."},
    {0},
};
// clang-format on

static const Label NO_LABELS[] = {{0}};

static void write_head(FILE *out, const char *name, const char *help) {
    fprintf(out, "# HELP divvy_%s %s\n# TYPE divvy_%s %s\n", name, help, name,
            strstr(name, "_total") ? "counter" : "gauge");
}

// Clean text has no line break, which leaves two characters to escape.
static void write_label(FILE *out, const char *name, const json_t *value) {
    char clean[256];
    text_copy_clean(clean, sizeof clean,
                    json_is_string(value) ? json_string_value(value)
                                          : text_of("%.0f", json_number_value(value)).text);
    fprintf(out, "%s=\"", name);
    for (const char *at = clean; *at; fputc(*at++, out))
        if (*at == '"' || *at == '\\') fputc('\\', out);
    fputc('"', out);
}

static void write_sample(FILE *out, const char *name, const json_t *row, const Label *labels,
                         double value) {
    fprintf(out, "divvy_%s", name);
    for (const Label *label = labels; label->name; label++) {
        fputc(label == labels ? '{' : ',', out);
        write_label(out, label->name, json_object_get(row, label->key));
    }
    fprintf(out, "%s %.17g\n", labels->name ? "}" : "", value);
}

static void write_one(FILE *out, const char *name, const char *help, double value) {
    write_head(out, name, help);
    write_sample(out, name, NULL, NO_LABELS, value);
}

// A metric with no key is always 1, and is there for its labels.
static void write_rows(FILE *out, const Metric *metric, const json_t *rows, const Label *labels) {
    for (; metric->name; metric++) {
        write_head(out, metric->name, metric->help);
        size_t i;
        const json_t *row;
        json_array_foreach (rows, i, row) {
            const json_t *value = metric->key ? json_object_get(row, metric->key) : NULL;
            if (!metric->key || json_is_number(value))
                write_sample(out, metric->name, row, labels, value ? json_number_value(value) : 1);
        }
    }
}

// The keys of `counts` are divvy's own words, and need no escaping.
static void write_counts(FILE *out, const char *name, const char *help, const char *label,
                         json_t *counts) {
    write_head(out, name, help);
    const char *key;
    const json_t *count;
    json_object_foreach (counts, key, count)
        fprintf(out, "divvy_%s{%s=\"%s\"} %.0f\n", name, label, key, json_number_value(count));
}

static void write_summary(FILE *out, Ledger *ledger) {
    json_t *summary = ledger_view_summary(ledger);
    write_head(out, "build_info", "The coordinator's version.");
    write_sample(out, "build_info", summary, (const Label[]){{"version", "version"}, {0}}, 1);
    for (const Metric *metric = TOTALS; metric->name; metric++)
        write_one(out, metric->name, metric->help,
                  json_number_value(json_object_get(summary, metric->key)));
    write_counts(out, "jobs", "Jobs in each state.", "state", json_object_get(summary, "jobs"));
    write_counts(out, "workers", "Devices in each standing.", "standing",
                 json_object_get(summary, "workers"));
    write_rows(out, OF_SEARCHES, json_object_get(summary, "searches"),
               (const Label[]){{"search", "search"}, {0}});
    json_decref(summary);
}

static void write_lists(FILE *out, Ledger *ledger) {
    json_t *jobs = ledger_view_jobs(ledger, &(RowFilter){.match = "", .limit = MOST_JOBS}),
           *volunteers = ledger_view_volunteers(
               ledger, &(RowFilter){.match = "", .search = "", .limit = MOST_VOLUNTEERS});
    write_rows(out, (const Metric[]){{"job_info", NULL, "The job's title and state."}, {0}},
               json_object_get(jobs, "jobs"),
               (const Label[]){{"job_id", "id"}, {"title", "title"}, {"state", "state"}, {0}});
    write_rows(out, OF_JOBS, json_object_get(jobs, "jobs"),
               (const Label[]){{"job_id", "id"}, {"search", "search"}, {0}});
    write_rows(out, OF_VOLUNTEERS, json_object_get(volunteers, "volunteers"),
               (const Label[]){{"id", "id"}, {"volunteer", "name"}, {0}});
    json_decref(volunteers);
    json_decref(jobs);
}

static void write_space(FILE *out, const Ledger *ledger) {
    LedgerSpace space;
    if (!ledger_space(ledger, &space)) return;
    write_one(out, "ledger_bytes", "The ledger's file and its log.", space.ledger);
    write_one(out, "disk_bytes", "The size of the ledger's disk.", space.disk);
    write_one(out, "disk_free_bytes", "The room left on it.", space.disk_free);
}

static void write_process_stats(FILE *out, const ProcessStats *stats) {
    static const char *const queues[QUEUE_COUNT] = {[QUEUE_BRIEF] = "heartbeats",
                                                    [QUEUE_RESULTS] = "results",
                                                    [QUEUE_READS] = "reads",
                                                    [QUEUE_LEASES] = "leases"};
    write_one(out, "start_time_seconds", "When the coordinator started, in Unix time.",
              (double)stats->started_at);
    write_one(out, "ledger_busy_seconds", "How long the present change has held the ledger.",
              stats->busy_seconds);
    write_one(out, "ledger_stuck", "1 if that is longer than --patience.", stats->is_stuck);
    write_one(out, "ledger_failures_total", "Requests that failed for the disk or the memory.",
              (double)stats->system_failures);
    write_one(out, "on_factor_failures_total", "Runs of --on-factor that failed.",
              (double)stats->factor_hook_failures);
    write_one(out, "http_connections", "Connections being served.", (double)stats->connections);
    write_one(out, "http_connections_limit", "How many there may be.",
              (double)stats->most_connections);
    write_head(out, "http_waiting", "Requests in each queue.");
    for (size_t i = 0; i < QUEUE_COUNT; i++)
        fprintf(out, "divvy_http_waiting{queue=\"%s\"} %zu\n", queues[i], stats->waiting[i]);
    // The statuses that an alert may watch are listed from the start, or their first rise would be
    // missed.
    write_head(out, "http_responses_total", "Replies, by their status.");
    for (int code = 0; code < HTTP_STATUSES; code++)
        if (stats->responses[code] || code == 200 || code == 401 || code == 429 || code == 503)
            fprintf(out, "divvy_http_responses_total{code=\"%d\"} %lld\n", code,
                    (long long)stats->responses[code]);
}

char *metrics_of(Ledger *ledger, const ProcessStats *stats) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) return NULL;
    write_summary(out, ledger);
    write_lists(out, ledger);
    write_space(out, ledger);
    write_process_stats(out, stats);
    bool is_whole = !ferror(out);
    return fclose(out) == 0 && is_whole ? text : (free(text), NULL);
}
