// Reading replies, and putting them into words.
#include "cli/report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

double report_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

Text report_clean(const json_t *string) {
    Text text;
    text_copy_clean(text.text, sizeof text.text,
                    json_is_string(string) ? json_string_value(string) : "?");
    return text;
}

Text report_text(const json_t *object, const char *key) {
    return report_clean(json_object_get(object, key));
}

bool report_is_complete(const json_t *job) {
    return json_is_true(json_object_get(job, "complete"));
}

Text report_number_name(const json_t *entry) {
    const int shown = 30;
    const char *name = json_string_value(json_object_get(entry, "number"));
    size_t length = name ? strlen(name) : 0;
    Text start = report_text(entry, "number");
    if (length <= 2 * (size_t)shown) return start;
    return text_of("%.*s...%s", shown, start.text, text_excerpt(name + length - shown).text);
}

Text report_factor(const json_t *entry) {
    return text_of("%s has the %sfactor %s", report_number_name(entry).text,
                   json_is_true(json_object_get(entry, "composite")) ? "composite " : "",
                   report_text(entry, "factor").text);
}

Text report_count(double count, const char *noun) {
    return text_of("%.0f %s%s", count, noun, count == 1 ? "" : "s");
}

Text report_rate(const Job *job, double rate) {
    Text plain =
        text_of("%s %s/s", text_quantity(rate).text, job ? job->search->display.work_unit : "");
    if (!job || job_ghz_days_per_work(job) == 0) return plain;
    double credit = rate * 86400 * job_ghz_days_per_work(job);
    return text_of("%s (%.*f GHz-days/day)", plain.text, credit < 100, credit);
}

Text report_progress(const json_t *status, const Job *job) {
    // Rounded down, so that 100% means complete.
    Text line = text_of("%5.1f%%", floor(1000 * report_number(status, "progress")) / 10);
    double rate = report_number(status, "rate");
    if (rate > 0)
        line = text_of("%s  %s  ETA %s", line.text, report_rate(job, rate).text,
                       text_duration(report_number(status, "eta_seconds")).text);
    if (job && job->search->display.lists) return line;
    return text_of("%s  %s", line.text,
                   report_count(report_number(status, "factor_count"), "factor").text);
}

void report_print_json(const json_t *json) {
    json_dumpf(json, stdout, REPORT_JSON_STYLE);
    putchar('\n');
}
