// Fetching a job's status, and putting it into words.
#pragma once

#include "common/link.h"
#include "common/search.h"

// Follows "next" through every page of a route, and joins the pages' lists.
json_t *report_fetch(Link *link, const char *path, Error *error);
json_t *report_fetch_job(Link *link, int64_t job, Error *error);

// Members of a reply, with 0 or "?" for one that is missing. Text is cleaned for the terminal.
double report_number(const json_t *object, const char *key);
Text report_text(const json_t *object, const char *key);
bool report_is_complete(const json_t *job);

// "M67 has the factor 193707721"
Text report_factor(const json_t *entry);

// "593 G k/s (20,759 GHz-days/day)"
Text report_rate(const Job *job, double rate);

// "42.1%  593 G k/s (20,759 GHz-days/day)  ETA 2m13s  1 factor". `job` may be NULL.
Text report_progress(const json_t *status, const Job *job);

// Prints findings and a summary to standard output.
void report_print_job(const json_t *status, const Job *job);
void report_print_json(const json_t *json);
