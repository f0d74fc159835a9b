// Writes the canonical spec of a job over q = 2kp +- 1, in which every way of asking for the same
// job has the same text, and the job's title. It also writes the specs that workers are given.
#include <stdlib.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "common/protocol/wire.h"
#include "searches/progression/progression.h"

Text exponents_text(Exponents item) {
    if (item.first == item.last) return number_text(item.first);
    return text_of("%s:%s", number_text(item.first).text, number_text(item.last + 1).text);
}

static Text range_text(const ProgressionJob *job) {
    return text_of("%s:%s", number_text(job->from).text, number_text(job->to).text);
}

json_t *progression_scan_spec(const Search *search, const ProgressionJob *job, json_t *exponents) {
    return json_pack("{s:s, s:o, s:s, s:b}", "search", search->name, "exponents", exponents,
                     job->by_bits ? "bits" : "k", range_text(job).text, "stop_after_factor",
                     job->stop_after_factor);
}

// A switch that is off is left out, so that a job keeps the spec that it had in an older ledger.
bool progression_write_specs(ProgressionJob *job) {
    Job *base = &job->base;
    json_t *exponents = json_array();
    for (size_t i = 0; i < job->exponents.count; i++)
        wire_append(&exponents, json_string(exponents_text(job->exponents.items[i]).text));
    json_t *spec = base->spec = progression_scan_spec(base->search, job, exponents);
    bool ok = *base->input.hash.text
                  ? json_object_del(spec, "exponents") == 0 &&
                        json_object_set_new(spec, "input", json_string(base->input.hash.text)) == 0
                  : (base->scan_spec = json_copy(spec)) != NULL;
    return ok && (!base->by_level || json_object_set(spec, "by_level", json_true()) == 0) &&
           (!base->skips_factored || json_object_set(spec, "skip_factored", json_true()) == 0);
}

static Span line_of(const ProgressionJob *job) {
    return (Span){span_of_row(job->exponents.items[0].first).begin,
                  span_of_row(job->exponents.items[job->exponents.count - 1].last).end};
}

void progression_describe(ProgressionJob *job) {
    Job *base = &job->base;
    base->line = line_of(job);
    const char prefix = job->family->prefix;
    uint64_t first = base->line.begin.row, last = base->line.end.row - 1;
    Text numbers = text_of("%c%s", prefix, number_text(first).text);
    const Exponents *items = job->exponents.items;
    bool is_pair = job->exponents.count == 2 && items[0].last == first && items[1].first == last;
    const char *joint = job->exponents.count == 1 ? " to " : is_pair ? ", " : ", ..., ";
    if (first != last)
        numbers = text_of("%s%s%c%s", numbers.text, joint, prefix, number_text(last).text);
    if (job->listed.count) numbers = text_of("%s (a list of %zu)", numbers.text, job->listed.count);
    base->title = text_of("%s, %s %s%s%s%s", numbers.text, job->by_bits ? "bits" : "k",
                          range_text(job).text, base->by_level ? ", by level" : "",
                          job->stop_after_factor ? ", to the first factor" : "",
                          base->skips_factored ? ", unless factored" : "");
}

// Reads "A:B", or "A" as A:A+1.
static bool read_pair(const json_t *json, u128 *begin, u128 *end) {
    const char *text = json_string_value(json);
    if (!text || !number_read_decimal(&text, begin)) return false;
    *end = *begin + 1;
    return *text++ != ':' || number_read_decimal(&text, end);
}

Job *progression_open_part(const Search *search, const json_t *spec, Error *error) {
    ProgressionJob *job = calloc(1, sizeof *job);
    if (!job) return NO_MEMORY(error);
    job->base.search = search, job->family = search->family;
    job->base.spec = json_incref((json_t *)spec), job->base.scan_spec = json_incref((json_t *)spec);
    job->by_bits = json_object_get(spec, "bits");
    const json_t *exponents = json_object_get(spec, "exponents");
    bool ok = json_array_size(exponents) &&
              read_pair(json_object_get(spec, job->by_bits ? "bits" : "k"), &job->from, &job->to) &&
              job->from && (!job->by_bits || job->to < LEVEL_COUNT);
    for (size_t i = 0; ok && i < json_array_size(exponents); i++) {
        u128 first, end;
        ok = read_pair(json_array_get(exponents, i), &first, &end) && first &&
             LIST_PUSH(&job->exponents, ((Exponents){(uint64_t)first, (uint64_t)(end - 1)}));
    }
    if (ok) return job->base.line = line_of(job), &job->base;
    job_close(&job->base);
    return FAIL_NULL(error, ERROR_SYSTEM, "the spec of a lease is damaged");
}
