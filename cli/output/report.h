// The figures that several commands print, worded in one place so that they read alike.
#pragma once

#include "common/protocol/reply.h"
#include "searches/search.h"

// Returns a rate in words, as "593 G k/s (20759 GHz-days/day)". `job` may be NULL.
Text report_rate(const Job *job, double rate);

// Returns a job's progress in words, as "42.1%  593 G k/s (20759 GHz-days/day)  ETA 2m13s  1
// factor". `job` may be NULL.
Text report_progress(const json_t *status, const Job *job);

#define REPORT_JSON_STYLE JSON_REAL_PRECISION(15)
void report_print_json(const json_t *json);
