// Fetching a job's status, and putting it into words.
#include "cli/report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool join_lists(json_t *whole, json_t *page) {
    const char *key;
    json_t *value;
    json_object_foreach (page, key, value) {
        if (!json_is_array(value)) continue;
        json_t *list = json_object_get(whole, key);
        if ((list ? json_array_extend(list, value) : json_object_set(whole, key, value)) != 0)
            return false;
    }
    return true;
}

// The other members are the first page's, so "complete" never claims more than the lists hold.
json_t *report_fetch(Link *link, const char *path, Error *error) {
    json_t *whole = link_get(link, path, error);
    json_int_t next = json_integer_value(json_object_get(whole, "next"));
    while (next) {
        Text query = text_of("%s%cafter=%lld", path, strchr(path, '?') ? '&' : '?', next);
        json_t *page = link_get(link, query.text, error);
        bool ok = page && (join_lists(whole, page) || FAIL_MEMORY(error));
        next = json_integer_value(json_object_get(page, "next"));
        json_decref(page);
        if (!ok) return json_decref(whole), NULL;
    }
    json_object_del(whole, "next");
    return whole;
}

json_t *report_fetch_job(Link *link, int64_t job, Error *error) {
    return report_fetch(link, text_of("/v1/jobs/%lld", (long long)job).text, error);
}

double report_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static Text clean(const json_t *string) {
    Text text;
    text_copy_clean(text.text, sizeof text.text,
                    json_is_string(string) ? json_string_value(string) : "?");
    return text;
}

Text report_text(const json_t *object, const char *key) {
    return clean(json_object_get(object, key));
}

bool report_is_complete(const json_t *job) {
    return json_is_true(json_object_get(job, "complete"));
}

Text report_factor(const json_t *entry) {
    return text_of("%s has the %sfactor %s", report_text(entry, "number").text,
                   json_is_true(json_object_get(entry, "composite")) ? "composite " : "",
                   report_text(entry, "factor").text);
}

static Text counted(double count, const char *noun) {
    return text_of("%.0f %s%s", count, noun, count == 1 ? "" : "s");
}

Text report_rate(const Job *job, double rate) {
    Text plain = text_of("%s %s/s", text_quantity(rate).text, job ? job->search->work_unit : "");
    if (!job || job->ghz_days_per_work == 0) return plain;
    double credit = rate * 86400 * job->ghz_days_per_work;
    return text_of("%s (%.*f GHz-days/day)", plain.text, credit < 100, credit);
}

Text report_progress(const json_t *status, const Job *job) {
    // Rounded down, so that 100% means complete.
    Text line = text_of("%5.1f%%", floor(1000 * report_number(status, "progress")) / 10);
    double rate = report_number(status, "rate");
    if (rate > 0)
        line = text_of("%s  %s  ETA %s", line.text, report_rate(job, rate).text,
                       text_duration(report_number(status, "eta_seconds")).text);
    return text_of("%s  %s", line.text,
                   counted(report_number(status, "factor_count"), "factor").text);
}

void report_print_job(const json_t *status, const Job *job) {
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(status, LIST_FACTORS), i, entry)
        puts(report_factor(entry).text);
    json_array_foreach (json_object_get(status, LIST_OTHER_FACTORS), i, entry)
        printf("Also seen: %s\n", report_factor(entry).text);
    json_array_foreach (json_object_get(status, LIST_PRIMES), i, entry)
        printf("%s is prime\n", clean(entry).text);

    double factors = report_number(status, "factor_count");
    printf("Job %.0f (%s) ", report_number(status, "id"), report_text(status, "title").text);
    if (report_is_complete(status)) {
        printf("is complete: %s.\n", factors > 0 ? counted(factors, "factor").text : "no factor");
    } else {
        Text progress = report_progress(status, job);
        printf("is not complete: %s\n", progress.text + strspn(progress.text, " "));
    }
    printf("Checked: %s, canary %s, %s found.\n",
           counted(report_number(status, "units_done"), "unit").text,
           report_text(status, "canary").text,
           counted(report_number(status, "ringers_found"), "ringer").text);
    double rejected = report_number(status, "units_rejected"),
           unchecked = report_number(status, "units_unchecked");
    if (rejected > 0)
        printf("Rejected and given out again: %s.\n", counted(rejected, "result").text);
    if (unchecked > 0)
        printf("Too regular for ringers, and checked by the canary alone: %s.\n",
               counted(unchecked, "unit").text);
}

void report_print_json(const json_t *json) {
    json_dumpf(json, stdout, JSON_REAL_PRECISION(15));
    putchar('\n');
}
