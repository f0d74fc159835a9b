// Jobs take over each other's work, and still give the answers that they would give alone.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/math/primes.h"
#include "searches/progression/job.h"
#include "searches/table.h"
#include "tests/unit/reuse_model.h"

enum { FIRST_BITS = 8, LAST_BITS = 24, WIDEST_OFFSET = 20, MOST_PRIME = 30000 };

static int draw(Model *model, int least, int most) {
    return least + (int)random_below(&model->random, (u128)most - (u128)least + 1);
}

static Text draw_range(Model *model, int least, int most) {
    int begin = draw(model, 0, 1) ? least : draw(model, least, most - 1);
    return text_of("%d:%d", begin, draw(model, begin + 1, most));
}

static void draw_switch(Model *model, json_t *spec, const char *key, int one_in) {
    if (!draw(model, 0, one_in - 1)) json_object_set(spec, key, json_true());
}

// Exponents from 13 on include numbers that are proved prime within the range.
static Job *draw_progression(Model *model, const char *search, int base) {
    bool by_bits = draw(model, 0, 3), is_list = by_bits && !draw(model, 0, 2);
    json_t *spec = json_pack(
        "{s:s, s:[s], s:s}", "search", search, "exponents",
        text_of("%d:%d", base + draw(model, 0, 15), base + draw(model, 30, 60)).text,
        by_bits ? "bits" : "k",
        (by_bits ? draw_range(model, FIRST_BITS, LAST_BITS) : draw_range(model, 1, 9000)).text);
    draw_switch(model, spec, "stop_after_factor", 4);
    draw_switch(model, spec, "skip_factored", 6);
    draw_switch(model, spec, "again", 8);
    if (by_bits) draw_switch(model, spec, "by_level", 3);
    char list[512] = "exponent,bits\n";
    for (int p = base, count = 0; p < base + 60; p++)
        if (prime_test((u128)p) && (!count++ || draw(model, 0, 3)))
            stpcpy(strchr(list, '\0'),
                   text_of("%d,%d\n", p, draw(model, 0, 1) * draw(model, 12, LAST_BITS)).text);
    return model_job(spec, is_list ? list : NULL);
}

static Job *draw_tower(Model *model) {
    int reach = draw(model, 0, 2) * WIDEST_OFFSET / 2;
    json_t *spec = trimod_spec(draw(model, 0, 1) ? "10^^4" : "10^10^10^10",
                               draw_range(model, 0, MOST_PRIME).text,
                               text_of("%d:%d", draw(model, 0, 1) - reach, reach + 2).text);
    draw_switch(model, spec, "smallest", 3);
    draw_switch(model, spec, "again", 8);
    return model_job(spec, NULL);
}

static void set_state(Model *model, int64_t job, const char *state) {
    fixture_order(&model->fixture, text_of("/v1/jobs/%d", (int)job).text,
                  json_pack("{s:s}", "state", state));
}

// Returns 0 for null.
static u128 searched_below(Model *model, const char *name) {
    json_t *number = model_get(model, text_of("/v1/numbers/%s", name).text);
    u128 below = 0;
    if (!json_is_null(json_object_get(number, "searched_below")))
        OK(wire_decimal(number, "searched_below", &below, &error));
    json_decref(number);
    return below;
}

// The bound must be no higher than the first candidate that is not searched, and above the one
// before.
static void check_progression_depth(Model *model, const Search *search, uint64_t p) {
    const Family *family = search->family;
    if (!prime_test(p) || p < 64) return; // A small number's range ends early.
    u128 below = searched_below(model, text_of("%c%d", family->prefix, (int)p).text),
         k = model_first_unsearched(model, (int64_t)p, 1);
    assert_true(below <= family_candidate(family, p, k));
    assert_true(k == 1 ? !below : below > family_candidate(family, p, k - 1));
}

static void check_tower_depth(Model *model, int offset) {
    u128 below = searched_below(model, text_of("10^^4%+d", offset).text),
         first = model_first_unsearched(model, offset, 2);
    bool is_cut = false;
    for (size_t id = 1; id <= model->job_count; id++) is_cut |= model->jobs[id]->keeps_smallest;
    assert_true(is_cut ? below <= first : below == (first == 2 ? 0 : first));
}

static void take_turn(Model *model, double work) {
    int64_t job = draw(model, 1, (int)model->job_count);
    int turn = draw(model, 0, 19);
    ModelLease *lease =
        turn < 13 ? model_lease(model, work * draw(model, 1, 8) / 4, turn % 2 ? job : 0) : NULL;
    if (lease && turn < 10) model_report(model, lease);
    if (turn >= 13 && turn < 16)
        for (lease = model->leases; lease < model->leases + model->lease_count; lease++)
            if (lease->is_out && draw(model, 0, 1)) model_report(model, lease);
    if (turn == 16)
        fixture_restart(&model->fixture), fixture_wait(&model->fixture, FIXTURE_LEASE_SECONDS + 1);
    if (turn == 17) set_state(model, job, draw(model, 0, 1) ? "cancelled" : "active");
    if (turn == 18) model_reopen(model, job, (uint64_t)draw(model, 0, 2));
}

static void assert_same(const json_t *status, const json_t *alone, const char *key) {
    char *ours = wire_dump(json_object_get(status, key)),
         *theirs = wire_dump(json_object_get(alone, key));
    if ((ours || theirs) && !json_equal(json_object_get(status, key), json_object_get(alone, key)))
        fail_msg("'%s' has the %s %s, and alone %s",
                 json_string_value(json_object_get(status, "title")), key, ours, theirs);
    free(ours), free(theirs);
}

static void check_answer(Model *model, size_t id) {
    Model fresh = model_open(0);
    model_add(&fresh, job_share(model->jobs[id]));
    model_finish(&fresh, 1e9);
    json_t *status = model_get(model, text_of("/v1/jobs/%zu", id).text),
           *alone = model_get(&fresh, "/v1/jobs/1");
    assert_true(json_is_true(json_object_get(status, "complete")));
    static const char *const keys[] = {"factors",      "canary", "primes",
                                       "factor_count", "levels", "numbers_ended"};
    for (size_t i = 0; !model->jobs[id]->skips_factored && i < COUNT_OF(keys); i++)
        assert_same(status, alone, keys[i]);
    double work = json_number_value(json_object_get(status, "work"));
    assert_true(fabs(json_number_value(json_object_get(status, "work_done")) - work) <
                0.01 * work + 100);
    json_decref(status), json_decref(alone);
    model_close(&fresh);
}

static void run_campaign(uint64_t seed, const char *name) {
    Model model = model_open(seed);
    const Search *search;
    OK(search = search_find(searches_all(), name, &error));
    const int base = draw(&model, 0, 3) ? 1000 : 13;
    const double work = !search->family ? 400 : base == 13 ? 3e5 : 3e4;
    for (int jobs = 0; jobs < 4; jobs++) {
        model_add(&model,
                  search->family ? draw_progression(&model, name, base) : draw_tower(&model));
        for (int turns = draw(&model, 0, 16); turns; turns--) take_turn(&model, work);
        for (int i = 0; i < 60; i++)
            if (search->family)
                check_progression_depth(&model, search, (uint64_t)base + (uint64_t)i);
            else if (i < 10)
                check_tower_depth(&model, draw(&model, -WIDEST_OFFSET, WIDEST_OFFSET));
    }
    for (size_t id = 1; id <= model.job_count; id++) set_state(&model, (int64_t)id, "active");
    model_finish(&model, 4 * work);
    model_reopen(&model, draw(&model, 1, (int)model.job_count), seed);
    model_finish(&model, 4 * work);
    for (size_t id = 1; id <= model.job_count; id++) check_answer(&model, id);
    model_close(&model);
}

TEST(overlapping_jobs_give_their_own_answers_and_repeat_nothing) {
    static const char *const searches[] = {"mersenne", "trimod", "fibonacci", "wagstaff"};
    for (int seed = 0; seed < rounds(12); seed++) run_campaign((uint64_t)seed, searches[seed % 4]);
}

static int64_t add_bits(Model *model, const char *bits, const char *option) {
    json_t *spec = mersenne_spec("100003:100100", "bits", bits, false);
    if (option) json_object_set(spec, option, json_true());
    return model_add(model, model_job(spec, NULL));
}

static double status_number(Model *model, int64_t job, const char *key) {
    json_t *status = model_get(model, text_of("/v1/jobs/%d", (int)job).text);
    const json_t *value = json_object_get(status, key);
    double number = json_is_boolean(value) ? json_is_true(value) : json_number_value(value);
    json_decref(status);
    return number;
}

TEST(a_job_by_level_finishes_each_level_for_all_numbers_first) {
    Model model = model_open(1);
    int64_t job = add_bits(&model, "30:35", "by_level");
    double progress = 0;
    unsigned level = 0;
    for (ModelLease *lease; (lease = model_lease(&model, 3e4, 0));) {
        for (const Scanned *at = lease->scanned; at < lease->scanned + lease->count; at++) {
            assert_true(level_at_k((uint64_t)at->number, at->begin) >= level);
            level = level_at_k((uint64_t)at->number, at->end - 1);
            assert_int_equal(level_at_k((uint64_t)at->number, at->begin), level);
        }
        model_report(&model, lease);
        assert_true(status_number(&model, job, "progress") >= progress);
        progress = status_number(&model, job, "progress");
        if (level == 33) assert_true(progress > 0.15 && progress < 0.6);
    }
    assert_int_equal(level, 34);
    assert_true(status_number(&model, job, "complete"));
    model_close(&model);
}

static void finish_as(Fixture *fixture, int64_t account, uint64_t worker) {
    fixture->account = account;
    for (Lease lease;;) {
        TestWorker device = fixture_worker(worker, 1, 1e9);
        if (!fixture_lease(fixture, &device, &lease)) break;
        assert_string_equal(fixture_finish(fixture, &lease).text, "accepted");
    }
    fixture->account = ACCOUNT_OPERATOR;
}

TEST(second_runs_of_a_cancelled_job_go_ahead_while_another_relies_on_it) {
    Model model = model_open(1);
    int64_t ann = fixture_volunteer(&model.fixture, "ann"),
            bob = fixture_volunteer(&model.fixture, "bob");
    int64_t first = add_bits(&model, "1:36", NULL);
    finish_as(&model.fixture, ann, 1);
    set_state(&model, first, "cancelled");
    int64_t second = add_bits(&model, "1:37", NULL);
    finish_as(&model.fixture, ann, 1);
    set_state(&model, second, "paused");
    finish_as(&model.fixture, bob, 2);
    assert_true(status_number(&model, first, "work_checked") == 0);
    set_state(&model, second, "active");
    finish_as(&model.fixture, bob, 2);
    assert_true(status_number(&model, first, "double_checked") == 1);
    assert_true(status_number(&model, second, "work_checked") > 0);
    assert_true(status_number(&model, second, "checks_waiting") == 0);
    model_close(&model);
}

TEST(a_factor_found_again_reopens_the_result_that_hid_it_and_all_that_relied_on_that) {
    Model model = model_open(1);
    int64_t first = add_bits(&model, "30:37", NULL);
    Lease lease = fixture_take(&model.fixture, 1, 1, 1e9);
    Result result = fixture_scan(&lease, lease.span.end);
    HitList *hits = &result.tally.hits;
    size_t kept = 0, all = hits->count;
    for (size_t i = 0; i < all; i++)
        if (hits->items[i].value) hits->items[kept++] = hits->items[i];
    hits->count = kept;
    assert_true(kept < all);
    assert_string_equal(fixture_report(&model.fixture, &result).text, "accepted");
    result_clear(&result), lease_clear(&lease);
    int64_t second = add_bits(&model, "30:36", NULL);
    assert_true(status_number(&model, second, "complete") &&
                !status_number(&model, second, "factor_count"));

    int64_t again = add_bits(&model, "30:37", "again");
    lease = fixture_take(&model.fixture, 2, 1, 1e9);
    assert_string_equal(fixture_finish(&model.fixture, &lease).text, "accepted");
    assert_false(status_number(&model, first, "complete") ||
                 status_number(&model, second, "complete"));
    finish_as(&model.fixture, ACCOUNT_OPERATOR, 2);
    assert_true(status_number(&model, first, "complete") &&
                status_number(&model, second, "complete"));
    assert_true(status_number(&model, first, "factor_count") ==
                status_number(&model, again, "factor_count"));
    assert_true(status_number(&model, first, "units_done") ==
                0); // It has taken over the other's work.
    model_close(&model);
}
