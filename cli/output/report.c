// Puts a job's rate and progress into words, and prints replies as JSON.
#include "cli/output/report.h"

#include <math.h>
#include <stdio.h>

Text report_rate(const Job *job, double rate) {
    Text plain =
        text_of("%s %s/s", text_quantity(rate).text, job ? job->search->display.work_unit : "");
    if (!job || job_ghz_days_per_work(job) == 0) return plain;
    double credit = rate * 86400 * job_ghz_days_per_work(job);
    return text_of("%s (%.*f GHz-days/day)", plain.text, credit < 100, credit);
}

Text report_progress(const json_t *status, const Job *job) {
    // The percentage is rounded down, so that 100% means complete.
    Text line = text_of("%5.1f%%", floor(1000 * reply_number(status, "progress")) / 10);
    double rate = reply_number(status, "rate");
    if (rate > 0)
        line = text_of("%s  %s  ETA %s", line.text, report_rate(job, rate).text,
                       text_duration(reply_number(status, "eta_seconds")).text);
    if (job && job->search->display.lists) return line;
    return text_of("%s  %s", line.text,
                   text_count(reply_number(status, "factor_count"), "factor").text);
}

void report_print_json(const json_t *json) {
    json_dumpf(json, stdout, REPORT_JSON_STYLE);
    putchar('\n');
}
