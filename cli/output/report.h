// Reading replies, and putting them into words.
#pragma once

#include "common/protocol/reply.h"
#include "searches/search.h"

// "593 G k/s (20,759 GHz-days/day)"
Text report_rate(const Job *job, double rate);

// "42.1%  593 G k/s (20,759 GHz-days/day)  ETA 2m13s  1 factor". `job` may be NULL.
Text report_progress(const json_t *status, const Job *job);

#define REPORT_JSON_STYLE JSON_REAL_PRECISION(15)
void report_print_json(const json_t *json);
