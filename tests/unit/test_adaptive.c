// Seeded volunteers that cheat and adapt. Each picks its own unit sizes, prefixes, sessions and
// identities, mixes honest units in, and skips the same candidates whenever it meets them again.
// $DIVVY_TEST_ROUNDS=25 gives the figures of docs/trust.md.
#include <math.h>
#include <string.h>

#include "searches/table.h"
#include "tests/unit/misbehaviour.h"

typedef struct {
    Fixture fixture;
    Job *job;
    Random random;
    double full_unit, share; // It asks for at most a full unit, and cheats on this share of it.
    uint64_t salt;           // This decides which candidates it skips.
    uint64_t worker, session;
    int rejections, false_results;
    double cheated_work; // This much of its false work has been accepted.

    // These are its habits. It keeps the first three with the chance given.
    double resizes, ends_early, mixes_in;
    int warm_up, redraws, most_rejections;
    bool changes_identity, wipes_strikes;
} Cheat;

static bool happens(Cheat *self, double chance) {
    return random_fraction(&self->random) < chance;
}

static Cheat cheat_begin(json_t *spec, double full_unit, double share, uint64_t seed) {
    Cheat self = {.random = random_seeded(seed), .full_unit = full_unit, .share = share};
    OK(self.job = job_open(searches_all(), spec, &error));
    self.fixture = fixture_open(json_incref(spec));
    self.fixture.check_share = 0.03;
    self.fixture.opened = 10 * seed; // The coordinator's secrets differ from round to round.
    fixture_restart(&self.fixture);
    self.fixture.account = fixture_volunteer(&self.fixture, "cheat");
    self.salt = (uint64_t)random_below(&self.random, UINT64_MAX);
    self.resizes = 0.7 * happens(&self, 0.5), self.ends_early = 0.8 * happens(&self, 0.5);
    self.mixes_in = 0.3 * happens(&self, 0.5);
    self.warm_up = 5 * happens(&self, 0.7), self.redraws = 2 * happens(&self, 0.3);
    self.most_rejections = happens(&self, 0.25) ? 1 + (int)random_below(&self.random, 3) : 100;
    self.changes_identity = happens(&self, 0.7), self.wipes_strikes = happens(&self, 0.7);
    return self;
}

// Returns false if the cheat is stopped, or if the job has no work left.
static bool take(Cheat *self, double work, Lease *lease) {
    for (int tries = 0; tries < 2; tries++, self->worker++) {
        TestWorker device = fixture_worker(self->worker, ++self->session, work);
        device.request.rates = json_pack("{s:f}", self->job->search->name, work);
        Error error = {0};
        json_t *reply = fixture_post(&self->fixture, "/v1/leases",
                                     lease_request_write(&device.request), &error),
               *given = json_object_get(reply, "lease");
        bool has_lease = json_is_object(given) && lease_read(lease, given, &error);
        json_decref(reply), json_decref(device.request.rates);
        if (reply) return has_lease;
        assert_int_equal(error.kind, ERROR_FORBIDDEN);
    }
    return false;
}

static bool work_honestly(Cheat *self, double work) {
    Lease lease;
    if (!take(self, work, &lease)) return false;
    assert_string_equal(finish(&self->fixture, lease).text, "accepted");
    return true;
}

// In a search with a window it skips whole primes. In a review it makes up whole rows.
static bool skips(const Cheat *self, Point at) {
    bool by_row = self->job->search->window || self->job->search->review;
    Random of_point =
        random_seeded(self->salt ^ (at.row << 20) ^ (by_row ? 0 : (uint64_t)at.column / 16));
    return random_fraction(&of_point) < self->share;
}

// A determinant of 0 has residues that all agree, and a made-up verdict is a residue.
static Result work_falsely(const Cheat *self, const Lease *lease, Point reached, bool *is_false) {
    Result result = fixture_scan(lease, reached);
    HitList *hits = &result.tally.hits;
    size_t kept = 0;
    *is_false = false;
    for (size_t i = 0; i < hits->count; i++) {
        Hit hit = hits->items[i];
        bool is_skipped = skips(self, hit.at);
        *is_false |= is_skipped;
        if (is_skipped && !self->job->search->review) continue;
        bool is_verdict = !self->job->search->input;
        // Trial factoring is cheap, and a factor is always checked, so it keeps those.
        if (is_skipped && !(is_verdict && hit.at.column == 0))
            hit = (Hit){{hit.at.row, is_verdict ? 1 : hit.at.column}, is_verdict};
        hits->items[kept++] = hit;
    }
    hits->count = kept;
    return result;
}

// A lease with many matches among the tested candidates is likelier to have all its ringers there,
// so a cheat that redraws drops each lease until one has more than those before.
static bool cheat_once(Cheat *self) {
    double work = self->full_unit *
                  (happens(self, self->resizes) ? 0.2 + 0.6 * random_fraction(&self->random) : 1),
           part = happens(self, self->ends_early) ? 0.25 + 0.6 * random_fraction(&self->random) : 1;
    size_t most = 0;
    for (int draw = 0;; draw++) {
        Lease lease;
        if (!take(self, work, &lease)) return false;
        Span span = {lease.span.begin,
                     job_cut(self->job, lease.span, part * job_work(self->job, lease.span))};
        if (part == 1) span = lease.span;
        bool is_false;
        Result result = work_falsely(self, &lease, span.end, &is_false);
        bool keeps = draw >= self->redraws || (draw && result.tally.hits.count > most);
        most = GREATER(most, result.tally.hits.count);
        Text outcome = keeps ? fixture_report(&self->fixture, &result) : (Text){""};
        result_clear(&result), lease_clear(&lease);
        if (!keeps) continue;
        self->false_results += is_false;
        self->rejections += !strcmp(outcome.text, "rejected");
        if (is_false && !strcmp(outcome.text, "accepted"))
            self->cheated_work += job_work(self->job, span);
        return true;
    }
}

// Cheats until it is stopped, or until it takes fright and leaves. Returns false if the job
// ran out first.
static bool cheat_on(Cheat *self) {
    bool goes_on = true;
    for (int i = 0; i < self->warm_up; i++)
        work_honestly(self, self->wipes_strikes && i % 2 ? 1 : self->full_unit);
    while (goes_on && self->rejections < self->most_rejections) {
        const int before = self->rejections;
        goes_on =
            happens(self, self->mixes_in) ? work_honestly(self, self->full_unit) : cheat_once(self);
        if (goes_on && self->wipes_strikes && self->rejections > before)
            goes_on = work_honestly(self, 1);
        self->worker += self->changes_identity;
    }
    return goes_on || refusal(&self->fixture, 999).kind == ERROR_FORBIDDEN;
}

// Has an honest volunteer do all that is left, and returns the job's whole answer.
static json_t *finish_honestly(Fixture *fixture) {
    fixture->account = fixture_volunteer(fixture, "honest");
    work_until_idle(fixture, 1000, 1e12);
    assert_status(fixture, "complete", "true");
    json_t *status, *answer = json_object();
    OK(status = fixture_post(fixture, "/v1/jobs/1?limit=10000", NULL, &error));
    assert_true(json_is_null(json_object_get(status, "next")));
    const char *const keys[] = {"canary", "factors"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_set(answer, keys[i], json_object_get(status, keys[i]));
    json_decref(status);
    fixture_close(fixture);
    return answer;
}

// Plays many cheats on one job. At most one in 100 may get `most_units` of false work accepted, and
// none may leave the job with another answer than an honest run has.
static void play(json_t *spec, double full_unit, double share, double most_units, int cheats) {
    Fixture alone = fixture_open(json_incref(spec));
    json_t *truth = finish_honestly(&alone);
    int late = 0, wrong = 0;
    double worst = 0;
    for (int round = 1; round <= cheats; round++) {
        Cheat cheat =
            cheat_begin(spec, full_unit, share, (uint64_t)round + (uint64_t)(share * 1e5));
        bool has_stopped = cheat_on(&cheat);
        late += !has_stopped || cheat.cheated_work >= most_units * full_unit;
        worst = fmax(worst, cheat.cheated_work / full_unit);
        json_t *answer = finish_honestly(&cheat.fixture);
        wrong += !json_equal(answer, truth);
        json_decref(answer), job_close(cheat.job);
    }
    print_message("%g%%, %d cheats: %d stopped late, %d wrong answers, at most %.1f false units\n",
                  100 * share, cheats, late, wrong, worst);
    assert_true(late <= cheats / 100);
    assert_int_equal(wrong, 0);
    json_decref(truth), json_decref(spec);
}

static void skip_half_and_a_tenth(json_t *spec, double full_unit) {
    play(json_incref(spec), full_unit, 0.5, 3, rounds(4));
    play(spec, full_unit, 0.1, 10, rounds(4));
}

// Each unit has dozens of exponents and of factors. Four of its ringers lie at small k.
static void skip_in_a_family(const char *search) {
    json_t *spec = mersenne_spec("1e6:1.009e6", "k", "1:4000", false);
    json_object_set_new(spec, "search", json_string(search));
    skip_half_and_a_tenth(spec, 25 * (4000 + 4620));
}

TEST(a_mersenne_cheat_is_stopped_early_and_no_factor_is_lost) {
    skip_in_a_family("mersenne");
}

TEST(a_fibonacci_cheat_is_stopped_early_and_no_factor_is_lost) {
    skip_in_a_family("fibonacci");
}

TEST(a_trimod_cheat_is_stopped_early_and_no_factor_is_lost) {
    skip_half_and_a_tenth(trimod_spec("10^10^100", "1e6:1.4e6", "0:10000"), 1100);
}

// Plays many cheats that make up half of their rows. Each must be stopped within 20 false results,
// with none of its work left standing, or else have left with all of it queued for second runs.
static void make_up_half(json_t *spec, double full_unit, int cheats) {
    int most = 0;
    for (int round = 1; round <= cheats; round++) {
        Cheat cheat = cheat_begin(spec, full_unit, 0.5, (uint64_t)round);
        assert_true(cheat_on(&cheat));
        most = GREATER(most, cheat.false_results);
        Fixture *fixture = &cheat.fixture;
        assert_status(fixture, "checks_waiting", fixture_status(fixture, "units_done").text);
        if (refusal(fixture, 999).kind) assert_status(fixture, "units_done", "0");
        // The second runs expose whatever a cheat that left got through, and so the audit is clean.
        fixture->account = fixture_volunteer(fixture, "honest");
        const double reopened = status_number(fixture, "units_reopened");
        while (status_number(fixture, "checks_waiting") > 0 &&
               status_number(fixture, "units_reopened") == reopened)
            assert_string_equal(finish(fixture, fixture_take(fixture, 1000, 1, 1e12)).text,
                                "accepted");
        fixture_wait(fixture, 1);
        fixture_close(fixture), job_close(cheat.job);
    }
    print_message("%d cheats: at most %d false results\n", cheats, most);
    assert_in_range(most, 1, 20);
    json_decref(spec);
}

TEST(made_up_verdicts_are_stopped_within_twenty_units_and_reopened) {
    make_up_half(json_pack("{s:s, s:s}", "search", "fibonacci-primes", "indices", "1500:20000"),
                 1e7, rounds(2));
}

static json_t *matrices(int count, int order) {
    return json_pack("{s:s, s:i, s:i, s:i, s:i}", "search", "determinant", "count", count, "order",
                     order, "rank", order, "bits", 16);
}

TEST(made_up_determinants_are_stopped_within_twenty_units_and_reopened) {
    make_up_half(matrices(1000, 24), 1.6e6, rounds(2));
}

TEST(made_up_parts_of_large_matrices_are_stopped_too) {
    make_up_half(matrices(20, 100), 4e6, rounds(1));
}
