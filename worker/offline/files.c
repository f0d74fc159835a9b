// Writes and reads unit files and result files, which are JSON with a checksum.
//
// The checksum covers the values and not the bytes, so that line ends, layout and encoding may
// change on the way. For the same reason no value is a real number, since tools respell those.
#include "worker/offline/files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/encoding.h"

enum { LARGEST_FILE = 2 * BLOB_MAX_BYTES };

// The checksum leaves out the due date, which only people read.
static bool take_checksum(json_t *json, Key *checksum, Error *error) {
    json_t *covered = json_copy(json);
    json_object_del(covered, "checksum");
    json_object_del(covered, "due");
    char *text = wire_dump(covered);
    json_decref(covered);
    if (!text) return FAIL_MEMORY(error);
    *checksum = key_digest(text);
    free(text);
    return true;
}

// These files hold no secret and pass between users, so the umask decides who may read them.
static bool publish(const json_t *json, const char *path, Error *error) {
    Bytes text = {0};
    FILE *out = open_memstream(&text.bytes, &text.size);
    bool ok = out && json_dumpf(json, out, JSON_INDENT(1) | JSON_ENSURE_ASCII) == 0 &&
              fputc('\n', out) != EOF;
    ok = out && fclose(out) == 0 && ok ? file_write(path, text.bytes, FILE_SHARED, error)
                                       : FAIL_MEMORY(error);
    free(text.bytes);
    return ok;
}

// Writes a file of this kind, and takes over `members`.
static bool save(const char *path, const char *kind, json_t *members, Error *error) {
    json_t *json = json_pack("{s:s, s:i}", "divvy", kind, "format", OFFLINE_FORMAT);
    Key checksum;
    bool ok = json_object_update_new(json, members) == 0 && take_checksum(json, &checksum, error) &&
                      json_object_set_new(json, "checksum", json_string(checksum.text)) == 0
                  ? publish(json, path, error)
                  : FAIL_MEMORY(error);
    json_decref(json);
    return ok;
}

static bool check(json_t *json, const char *path, const char *kind, Error *error) {
    const char *found = json_string_value(json_object_get(json, "divvy"));
    if (!found || strcmp(found, kind) != 0)
        return FAIL(error, ERROR_INPUT, "%s is not a %s file of divvy's", path, kind);
    if (json_integer_value(json_object_get(json, "format")) > OFFLINE_FORMAT)
        return FAIL(error, ERROR_INPUT, "%s needs a newer divvy: this one reads format %d", path,
                    OFFLINE_FORMAT);
    Key stated = {""}, actual;
    key_read(&stated, json_string_value(json_object_get(json, "checksum")));
    return take_checksum(json, &actual, error) &&
           (key_equal(&stated, &actual) ||
            FAIL(error, ERROR_INPUT, "%s is damaged: its checksum does not match", path));
}

static bool damaged(const char *path, Error *error) {
    return FAIL(error, error->kind, "%s is damaged: %s", path, error->message);
}

static json_t *load(const char *path, const char *kind, Error *error) {
    struct stat facts;
    size_t size = stat(path, &facts) == 0 ? (size_t)facts.st_size : 0;
    Bytes text;
    if (!(text.bytes = file_read(path, LESSER(size, LARGEST_FILE), &text.size, error))) return NULL;
    json_t *json =
        encoding_decode(&text, path, error) ? wire_parse(text.bytes, text.size, error) : NULL;
    free(text.bytes);
    if (json ? check(json, path, kind, error) : damaged(path, error)) return json;
    json_decref(json);
    return NULL;
}

bool unit_file_write(const char *path, const Lease *lease, const Blob *input, const char *due,
                     Error *error) {
    json_t *members = lease_write(lease), *pages = json_array();
    json_object_del(members, "heartbeat_seconds");
    for (size_t page = 0; input->bytes && page < blob_page_count(input); page++)
        wire_append(&pages, blob_page_write(blob_page(input, page)));
    return save(path, "unit",
                json_pack("{s:s, s:o, s:o}", "due", due, "lease", members, "input", pages), error);
}

static bool load_input(Job *job, const json_t *pages, Error *error) {
    BlobDraft draft = {0};
    bool ok = true;
    for (size_t page = 0; ok && !blob_draft_is_whole(&draft); page++)
        ok = blob_draft_read(&draft, json_array_get(pages, page), error);
    ok = ok && job_load(job, &draft.blob, error);
    blob_clear(&draft.blob);
    return ok;
}

bool unit_file_read(const char *path, const SearchTable *searches, UnitFile *unit, Error *error) {
    *unit = (UnitFile){0};
    json_t *json = load(path, "unit", error), *members = json_object_get(json, "lease");
    if (!json) return false;
    json_object_set_new(members, "heartbeat_seconds", json_integer(0));
    bool ok = lease_read(&unit->lease, members, error) || damaged(path, error);
    if (ok && searches && !(unit->job = job_open(*searches, unit->lease.spec, error)))
        ok = FAIL(error, ERROR_INPUT, "%s needs a newer divvy: %s", path, error->message);
    if (unit->job && job_lacks_input(unit->job))
        ok = load_input(unit->job, json_object_get(json, "input"), error) || damaged(path, error);
    json_decref(json);
    return ok;
}

void unit_file_clear(UnitFile *unit) {
    lease_clear(&unit->lease);
    job_close(unit->job);
}

json_t *result_file_message(const ResultFile *file) {
    json_t *json = result_write(&file->result);
    if (json_object_update_new(json,
                               json_pack("{s:s, s:s, s:s}", "model", file->model.text, "driver",
                                         file->driver.text, "build", file->build.text)) == 0)
        return json;
    json_decref(json);
    return NULL;
}

bool result_file_write(const char *path, const ResultFile *file, Error *error) {
    json_t *result = result_file_message(file);
    json_object_del(result, "seconds");
    return save(path, "result",
                json_pack("{s:b, s:I, s:o}", "finished", file->is_finished, "milliseconds",
                          (json_int_t)llround(1000 * file->result.seconds), "result", result),
                error);
}

bool result_file_read(const char *path, ResultFile *file, Error *error) {
    *file = (ResultFile){0};
    json_t *json = load(path, "result", error), *result = json_object_get(json, "result");
    if (!json) return false;
    file->is_finished = json_is_true(json_object_get(json, "finished"));
    json_object_set_new(result, "seconds",
                        json_real(json_number_value(json_object_get(json, "milliseconds")) / 1000));
    bool ok = result_read(&file->result, result, error) &&
              wire_label(result, "model", &file->model, error) &&
              wire_label(result, "driver", &file->driver, error) &&
              wire_label(result, "build", &file->build, error);
    json_decref(json);
    return ok || damaged(path, error);
}
