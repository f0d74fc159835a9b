// Fuzzes the readers of matrix files, and of the packed form. The first byte picks the decimal mark
// or the form. What a reader accepts must load as a job.
#include <stdlib.h>
#include <string.h>

#include "searches/determinant/determinant.h"
#include "searches/determinant/read.h"

// Longer entries need thousands of primes, which only slows the fuzzer.
enum { MOST_LOADED_BYTES = 2048 };

static bool loads(Blob *blob, Error *error) {
    json_t *spec = json_pack("{s:s, s:s}", "search", "determinant", "input", blob->hash.text);
    Job *job = determinant_open(spec, error);
    bool ok = job_load(job, blob, error);
    if (ok && !point_before(job->line.begin, determinant_cut(job, job->line, 1000))) abort();
    job_close(job);
    json_decref(spec);
    return ok;
}

// The seeds are text, so a .npy file gets its first ten bytes here: the header ends at a brace.
static char *file_of(const uint8_t *bytes, size_t *size, bool is_npy) {
    const uint8_t *brace = memchr(bytes, '}', *size);
    size_t length = brace ? (size_t)(brace + 1 - bytes) : 0;
    const uint8_t start[] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, (uint8_t)length, (uint8_t)(length >> 8)};
    char *file = calloc(sizeof start + *size + 1, 1);
    memcpy(mempcpy(file, start, is_npy ? sizeof start : 0), bytes, *size);
    *size += is_npy ? sizeof start : 0;
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size-- < 2) return 0;
    char form = (char)*bytes++, *file = file_of(bytes, &size, form == 'N');
    DecimalMark mark = form == '.' || form == ',' ? (DecimalMark)form : MARK_UNKNOWN;
    Blob blob = {0};
    Error error;
    if (form == 'P') {
        blob = (Blob){.size = size, .bytes = (unsigned char *)file};
        blob_name(&blob);
        loads(&blob, &error);
    } else {
        ReadNotes notes;
        bool ok = matrices_read(file, size, mark, &blob, &notes, &error);
        if (ok) notes_log(&notes, &blob, "file", &(Log){.least = LOG_NOTHING});
        if (ok && blob.size < MOST_LOADED_BYTES && !loads(&blob, &error)) abort();
        free(file);
    }
    blob_clear(&blob);
    return 0;
}
