// `divvy batch lease` asks the coordinator for long leases, and writes a unit file for each.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/batch.h"
#include "cli/support/settings.h"
#include "common/base/clock.h"
#include "common/math/number.h"
#include "searches/transfer.h"
#include "worker/backoff.h"
#include "worker/offline/files.h"

typedef struct {
    const char *folder;
    Path asking; // This file holds the id of the lease that is being asked for.
    u128 units, size;
    double days;
    LeaseRequest request;
    Client client;
    SearchTable searches;
    Job *job; // This is the last unit's job, kept so that its input is fetched only once.
    Text due;
    bool is_capped;
} LeaseBatch;

static bool read_options(const Context *context, LeaseBatch *batch, Error *error) {
    const Arguments *arguments = &context->arguments;
    const char *size = arguments_get(arguments, "size", NULL),
               *job = arguments_get(arguments, "job", NULL);
    if (arguments->word_count > 2) return FAIL(error, ERROR_INPUT, "batch lease takes one folder");
    if (!size)
        return FAIL(error, ERROR_INPUT,
                    "give --size: the rate that divvy bench shows on the machine that will "
                    "compute, times the seconds that a unit should take");
    const Quantity of_days = {"a number above 0, up to 365", 1e-6, 365, NULL};
    u128 id = 0;
    WorkerConfig worker = {0};
    if (!number_parse_within(&batch->size, size, "--size", 1, u128_ones(120), error) ||
        !number_parse_within(&batch->units, arguments_get(arguments, "units", "1"), "--units", 1,
                             1000000, error) ||
        (job && !number_parse_within(&id, job, "--job", 1, INT64_MAX, error)) ||
        !arguments_real(arguments, "days", of_days, &batch->days, error) ||
        !settings_worker(context, &worker, error))
        return false;
    // The identity is not a state folder's, so that a restarted worker does not end these leases.
    Random random = random_secret();
    batch->request = (LeaseRequest){.identity = key_digest(worker.name.text),
                                    .session = random_key(&random),
                                    .name = worker.name,
                                    .device = {"offline"},
                                    .model = {"offline"},
                                    .build = worker_build(),
                                    .job = (int64_t)id};
    return true;
}

static json_t *ask(LeaseBatch *batch, const Key *id, Error *error) {
    json_t *body = lease_request_write(&batch->request);
    if (json_object_update_new(body,
                               json_pack("{s:s, s:f, s:f}", "lease", id->text, "work",
                                         (double)batch->size, "seconds", batch->days * 86400)) != 0)
        return json_decref(body), NO_MEMORY(error);
    return backoff_post(&batch->client.link, "/v1/offline-leases", body, error);
}

// The lease's id is on disk before it is sent. If the reply or the unit's file is lost, the next
// run in this folder therefore asks for the same lease, and no unit waits out its deadline unused.
static json_t *ask_durably(LeaseBatch *batch, Error *error) {
    size_t size;
    char *text = file_read(batch->asking.text, 64, &size, error);
    Key id;
    bool is_left_over = key_read(&id, text);
    free(text);
    json_t *reply = is_left_over ? ask(batch, &id, error) : NULL;
    if (is_left_over && (reply || error->kind != ERROR_CONFLICT)) return reply;
    Random random = random_secret();
    id = random_key(&random);
    return file_write(batch->asking.text, id.text, FILE_PRIVATE, error) ? ask(batch, &id, error)
                                                                        : NULL;
}

static bool load_job(LeaseBatch *batch, const Lease *lease, Error *error) {
    if (batch->job && json_equal(batch->job->spec, lease->spec)) return true;
    job_close(batch->job);
    batch->job = link_open_job(&batch->client.link, batch->searches, lease->spec, NULL, error);
    return batch->job;
}

static bool save_unit(LeaseBatch *batch, const json_t *json, Error *error) {
    Lease lease;
    Path path;
    bool ok = (lease_read(&lease, json, error) ||
               FAIL(error, ERROR_NETWORK, "the reply is not a lease: %s", error->message)) &&
              load_job(batch, &lease, error) &&
              path_format(&path, error, "%s/%s.unit", batch->folder, lease.key.text) &&
              unit_file_write(path.text, &lease, &batch->job->input, batch->due.text, error);
    if (ok) puts(path.text);
    lease_clear(&lease);
    return ok;
}

static bool lease_units(LeaseBatch *batch, size_t *count, Error *error) {
    for (bool is_given = true; is_given && *count < batch->units; *count += is_given) {
        json_t *reply = ask_durably(batch, error), *lease = json_object_get(reply, "lease");
        is_given = !json_is_null(lease);
        batch->is_capped = json_is_true(json_object_get(reply, "capped"));
        bool ok = reply && (!is_given || save_unit(batch, lease, error));
        json_decref(reply);
        if (!ok) return false;
        unlink(batch->asking.text);
    }
    return true;
}

static bool lease_and_report(LeaseBatch *batch, Error *error) {
    size_t count = 0;
    bool ok = lease_units(batch, &count, error);
    fflush(stdout);
    if (count)
        fprintf(stderr, "Leased %s, due by %s.\n", text_count((double)count, "unit").text,
                batch->due.text);
    if (!ok || count == batch->units) return ok;
    const char *why = batch->is_capped     ? "this token holds all that the operator allows it"
                      : batch->request.job ? "that job has no open work, or is not there"
                                           : "there is no open work";
    if (!count) return FAIL(error, ERROR_SYSTEM, "no unit was leased: %s", why);
    fprintf(stderr, "That is fewer than were asked for: %s.\n", why);
    return true;
}

bool batch_lease(Context *context, Error *error) {
    LeaseBatch batch = {
        .folder = context->arguments.words[1], .days = 7, .searches = context->searches};
    if (!read_options(context, &batch, error) ||
        !settings_volunteer_client(context, &batch.client, error) ||
        !path_format(&batch.asking, error, "%s/.asking", batch.folder))
        return false;
    if (mkdir(batch.folder, 0777) != 0 && !file_make_folder(batch.folder, error)) return false;
    batch.due = clock_text(clock_now().wall + (int64_t)(batch.days * 86400), ISO_8601);
    int lock = open(batch.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return FAIL(error, ERROR_INPUT, "cannot open %s: %s", batch.folder, strerror(errno));
    batch.request.rates = json_object();
    for (size_t i = 0; i < context->searches.count; i++)
        json_object_set_new(batch.request.rates, context->searches.items[i]->name, json_real(0));
    bool ok = (!file_is_locked_by_another(lock) ||
               FAIL(error, ERROR_CONFLICT, "another divvy is leasing into %s", batch.folder)) &&
              lease_and_report(&batch, error);
    json_decref(batch.request.rates);
    job_close(batch.job);
    close(lock);
    return ok;
}
