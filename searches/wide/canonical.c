// Writes the canonical spec of a job over wide candidates, in which every way of asking for the
// same job has the same text, and the job's title.
#include "common/math/number.h"
#include "common/protocol/wire.h"
#include "searches/wide/wide.h"

// Returns the last row of the run that begins at `first`, in which the job leaves no row out.
static uint64_t run_end(const WideJob *job, uint64_t first) {
    uint64_t last = first;
    for (uint64_t row = first; row < WIDE_ROWS; row++)
        if (job->rows[row].is_asked)
            last = row;
        else if (job->family->is_row(row))
            break;
    return last;
}

static json_t *write_rows(const WideJob *job) {
    json_t *runs = json_array();
    for (uint64_t first = 0; first < WIDE_ROWS; first++) {
        if (!job->rows[first].is_asked) continue;
        const Exponents run = {first, run_end(job, first)};
        wire_append(&runs, json_string(exponents_text(run).text));
        first = run.last;
    }
    return runs;
}

static bool write_depths(const WideJob *job, json_t *spec) {
    json_t *depths = json_object();
    bool ok = depths;
    for (uint64_t row = 0; ok && row < WIDE_ROWS; row++)
        if (job->rows[row].depth > 1)
            ok = json_object_set_new(depths, number_text(row).text,
                                     json_string(number_text(job->rows[row].depth).text)) == 0;
    ok = ok && (!json_object_size(depths) || json_object_set(spec, "depths", depths) == 0);
    json_decref(depths);
    return ok;
}

static Text rows_text(const WideJob *job, uint64_t first, uint64_t last) {
    const char *prefix = job->family->row_prefix;
    Text text = text_of("%s%s", prefix, number_text(first).text);
    size_t count = 0;
    for (uint64_t row = first; row <= last; row++) count += job->rows[row].is_asked;
    if (count == 1) return text;
    const char *joint = count == 2 ? ", " : run_end(job, first) == last ? " to " : ", ..., ";
    return text_of("%s%s%s%s", text.text, joint, prefix, number_text(last).text);
}

bool wide_describe(WideJob *job, json_t *factors) {
    Job *base = &job->base;
    uint64_t first = 0, last = WIDE_ROWS - 1;
    while (!job->rows[first].is_asked) first++;
    while (!job->rows[last].is_asked) last--;
    base->line = (Span){span_of_row(first).begin, span_of_row(last).end};
    const char *key = job->by_bits ? "bits" : "k";
    const Text range = text_of("%s:%s", number_text(job->from).text, number_text(job->to).text);
    base->scan_spec = json_pack("{s:s, s:o, s:s}", "search", base->search->name, "exponents",
                                write_rows(job), key, range.text);
    if (!base->scan_spec || !write_depths(job, base->scan_spec)) return false;
    base->title = text_of(
        "%s%s, %s %s%s", job->family->title, rows_text(job, first, last).text, key, range.text,
        json_object_get(base->scan_spec, "depths") ? ", from a list's depths" : "");
    base->spec = json_copy(base->scan_spec);
    return base->spec &&
           (!json_array_size(factors) || json_object_set(base->spec, "factors", factors) == 0);
}
