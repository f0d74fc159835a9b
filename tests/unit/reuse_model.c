// Driving a coordinator with overlapping jobs, and keeping a separate record of what it accepts.
#include "tests/unit/reuse_model.h"

#include <stdlib.h>
#include <string.h>

#include "searches/progression/list.h"
#include "searches/table.h"
#include "searches/transfer.h"
#include "searches/trimod/trimod.h"

Model model_open(uint64_t seed) {
    return (Model){.fixture = fixture_open(NULL),
                   .random = random_seeded(seed),
                   .leases = calloc(MODEL_MOST_LEASES, sizeof(ModelLease))};
}

void model_close(Model *model) {
    for (size_t i = 0; i < model->lease_count; i++) lease_clear(&model->leases[i].lease);
    for (size_t id = 1; id <= model->job_count; id++) job_close(model->jobs[id]);
    free(model->leases);
    fixture_close(&model->fixture);
}

Job *model_job(json_t *spec, const char *list) {
    Blob input = {0};
    if (list) {
        const Search *search;
        OK(search = search_find(searches_all(), json_string_value(json_object_get(spec, "search")),
                                &error));
        Bytes text = {strdup(list), strlen(list)};
        OK(list_parse(search, text, &input, &error));
        free(text.bytes);
        json_object_del(spec, "exponents");
        json_object_set_new(spec, "input", json_string(input.hash.text));
    }
    Job *job;
    OK(job = job_open(searches_all(), spec, &error));
    if (list) OK(job_load(job, &input, &error));
    json_decref(spec);
    return job;
}

int64_t model_add(Model *model, Job *job) {
    json_t *reply;
    int64_t id;
    OK(reply = link_add_job(coordinator_link(model->fixture.coordinator), job, &error));
    OK(wire_id(reply, "id", &id, &error));
    json_decref(reply);
    if ((size_t)id > model->job_count)
        model->jobs[model->job_count = (size_t)id] = job;
    else
        job_close(job);
    return id;
}

json_t *model_get(Model *model, const char *path) {
    json_t *reply;
    OK(reply = fixture_post(&model->fixture, path, NULL, &error));
    return reply;
}

static void note(ModelLease *lease, Scanned scanned) {
    assert_true(lease->count < MODEL_MOST_SCANNED);
    if (scanned.begin < scanned.end) lease->scanned[lease->count++] = scanned;
}

// A worker of the last release reads only these keys.
static void note_scanned(ModelLease *lease) {
    const Span span = lease->lease.span;
    assert_int_equal(json_object_size(lease->lease.spec), 4);
    assert_null(json_object_get(lease->lease.spec, "input"));
    Job *job;
    OK(job = job_open(searches_all(), lease->lease.spec, &error));
    if (job->search == &TRIMOD) {
        const TrimodJob *tower = trimod_of(job);
        for (uint64_t place = 1; place <= tower->width; place++)
            note(lease, (Scanned){tower->offset + (int64_t)place - 1,
                                  span.begin.row + (span.begin.column > place),
                                  span.end.row + (span.end.column > place)});
    } else {
        RowWalk walk = rows_begin(job, span);
        for (Row row; rows_next(&walk, &row);)
            note(lease, (Scanned){(int64_t)row.p, row.k_begin, row.k_end});
        rows_clear(&walk);
    }
    job_close(job);
}

static bool overlaps(const ModelLease *a, const ModelLease *b) {
    for (const Scanned *x = a->scanned; x < a->scanned + a->count; x++)
        for (const Scanned *y = b->scanned; y < b->scanned + b->count; y++)
            if (x->number == y->number && x->begin < y->end && y->begin < x->end) return true;
    return false;
}

static bool could_serve(const Job *donor, const Job *job) {
    if (donor == job) return true;
    if (job->is_again || (donor->keeps_smallest && !job->keeps_smallest)) return false;
    if (job->search != &TRIMOD) return true;
    const TrimodJob *wide = trimod_of(donor), *narrow = trimod_of(job);
    return wide->offset <= narrow->offset &&
           narrow->offset + (int64_t)narrow->width <= wide->offset + (int64_t)wide->width;
}

static void require_new(const Model *model, const ModelLease *lease, bool in_any_job) {
    const Job *job = model->jobs[lease->lease.job];
    for (const ModelLease *old = model->leases; old < model->leases + model->lease_count; old++) {
        const Job *donor = model->jobs[old->lease.job];
        if (old->stands && (in_any_job ? could_serve(donor, job) : donor == job) &&
            overlaps(old, lease))
            fail_msg("%s of '%s' repeats %s of '%s'", span_text(lease->lease.span).text,
                     job->title.text, span_text(old->lease.span).text, donor->title.text);
    }
}

// Each lease goes to a worker of its own, so that any number can be out.
ModelLease *model_lease(Model *model, double work, int64_t job) {
    assert_true(model->lease_count < MODEL_MOST_LEASES);
    ModelLease *lease = &model->leases[model->lease_count];
    lease->worker = model->lease_count;
    TestWorker device = fixture_worker(lease->worker, 1, work);
    device.request.job = job;
    if (!fixture_lease(&model->fixture, &device, &lease->lease)) return NULL;
    note_scanned(lease);
    require_new(model, lease, true);
    lease->is_out = true;
    model->lease_count++;
    return lease;
}

void model_report(Model *model, ModelLease *lease) {
    Result result = fixture_scan(&lease->lease, lease->lease.span.end);
    Text outcome = fixture_report(&model->fixture, &result);
    result_clear(&result);
    lease->is_out = false;
    if (!strcmp(outcome.text, "superseded")) return;
    assert_string_equal(outcome.text, "accepted");
    require_new(model, lease, false);
    lease->stands = true;
}

// The fixture's workers have one of three models.
void model_reopen(Model *model, int64_t job, uint64_t worker) {
    fixture_order(&model->fixture, "/v1/reopenings",
                  json_pack("{s:I, s:s}", "job", (json_int_t)job, "model",
                            fixture_worker(worker, 1, 0).request.model.text));
    for (ModelLease *lease = model->leases; lease < model->leases + model->lease_count; lease++)
        if (lease->lease.job == job && lease->worker % 3 == worker % 3) lease->stands = false;
}

void model_finish(Model *model, double work) {
    for (size_t i = 0; i < model->lease_count; i++)
        if (model->leases[i].is_out) model_report(model, &model->leases[i]);
    for (ModelLease *lease; (lease = model_lease(model, work, 0));) model_report(model, lease);
}

u128 model_first_unsearched(const Model *model, int64_t number, u128 from) {
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (const ModelLease *lease = model->leases; lease < model->leases + model->lease_count;
             lease++)
            for (const Scanned *at = lease->scanned;
                 lease->stands && at < lease->scanned + lease->count; at++)
                if (at->number == number && at->begin <= from && from < at->end)
                    from = at->end, has_moved = true;
    }
    return from;
}
