// Fuzzes the reader of lists, and the loader of the input that it makes. The input is a file's
// text. Whatever the reader accepts must load and verify, and any bytes at all may be offered to
// the loader.
#include <stdlib.h>
#include <string.h>

#include "searches/mersenne/mersenne.h"
#include "searches/progression/list.h"
#include "searches/table.h"

// Takes over the input.
static bool loads(Blob *input) {
    Error error;
    json_t *spec = json_pack("{s:s, s:s, s:s}", "search", "mersenne", "input", input->hash.text,
                             "bits", "1:40");
    Job *job = job_open(searches_all(), spec, &error);
    bool ok = job && job_load(job, input, &error) && MERSENNE.lists->verify(job, &error);
    if (ok && !point_before(job->line.begin, job_cut(job, job->line, 1000))) abort();
    job_close(job);
    json_decref(spec);
    blob_clear(input);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!size) return 0;
    Bytes text = {calloc(size + 1, 1), size};
    memcpy(text.bytes, bytes, size);
    Blob input = {0}, raw = {.size = size, .bytes = memcpy(malloc(size), bytes, size)};
    Error error;
    if (list_parse(&MERSENNE, text, &input, &error) && !loads(&input)) abort();
    blob_clear(&input);
    free(text.bytes);
    blob_name(&raw);
    loads(&raw);
    return 0;
}
