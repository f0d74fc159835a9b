// Reading replies, and putting them into words.
#pragma once

#include "searches/search.h"

// Members of a reply, with 0 or "?" for one that is missing. Text is cleaned for the terminal.
double report_number(const json_t *object, const char *key);
Text report_text(const json_t *object, const char *key);
Text report_clean(const json_t *string);
bool report_is_complete(const json_t *job);

// "1 unit", "2 units"
Text report_count(double count, const char *noun);

// The number of a factor's entry. A long name loses its middle.
Text report_number_name(const json_t *entry);

// "M67 has the factor 193707721"
Text report_factor(const json_t *entry);

// "593 G k/s (20,759 GHz-days/day)"
Text report_rate(const Job *job, double rate);

// "42.1%  593 G k/s (20,759 GHz-days/day)  ETA 2m13s  1 factor". `job` may be NULL.
Text report_progress(const json_t *status, const Job *job);

#define REPORT_JSON_STYLE JSON_REAL_PRECISION(15)
void report_print_json(const json_t *json);
