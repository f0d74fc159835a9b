// Prints a job's findings and its summary, in words or as JSON. The long lists are printed page by
// page as they arrive, so that they need not fit in memory.
#include "cli/output/answer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/output/number.h"
#include "cli/output/pages.h"
#include "cli/output/report.h"
#include "common/math/number.h"

// Hands each entry of the job's list of factors, or of smallest factors, to the sink. Returns the
// other members of the reply.
static json_t *stream_list(Link *link, int64_t job, ListSink sink, Error *error) {
    const char *route =
        !strcmp(sink.list, LIST_FACTORS) ? "/v1/jobs/" : "/v1/smallest-factors?job=";
    return pages_join(link, text_of("%s%lld", route, (long long)job).text, &sink, error);
}

static void print_element(const json_t *entry, size_t index) {
    if (index) fputs(", ", stdout);
    json_dumpf(entry, stdout, JSON_ENCODE_ANY);
}

// Returns the lists of a search that is not about factors, or NULL.
static const ListForm *lists_of(SearchTable searches, const json_t *status) {
    Error ignored;
    const Search *search = search_find(searches, reply_text(status, "search").text, &ignored);
    return search ? search->display.lists : NULL;
}

static bool print_json(SearchTable searches, Link *link, int64_t job, Error *error) {
    fputs("{\"" LIST_FACTORS "\": [", stdout);
    json_t *status = stream_list(link, job, (ListSink){LIST_FACTORS, print_element}, error);
    bool ok = status;
    for (const ListForm *list = lists_of(searches, status); ok && list && list->name; list++)
        ok = json_object_get(status, list->name) ||
             json_object_set_new(status, list->name, json_array()) == 0 || FAIL_MEMORY(error);
    if (ok && json_object_get(status, "offsets")) {
        fputs("], \"" LIST_SMALLEST "\": [", stdout);
        json_t *rest = stream_list(link, job, (ListSink){LIST_SMALLEST, print_element}, error);
        ok = rest;
        json_decref(rest);
    }
    if (ok) {
        fputs("], ", stdout);
        json_dumpf(status, stdout, JSON_EMBED | REPORT_JSON_STYLE);
        puts("}");
    }
    json_decref(status);
    return ok;
}

static void print_factor(const json_t *entry, size_t index) {
    (void)index;
    puts(reply_factor(entry).text);
}

static void print_smallest(const json_t *entry, size_t index) {
    (void)index;
    double count = reply_number(entry, "factor_count");
    printf("%s%s\n", reply_factor(entry).text,
           count > 1 ? text_of(", the smallest of %.0f", count).text : "");
}

static void print_offsets(const json_t *offsets) {
    const json_t *first = json_object_get(offsets, "first_without_factor"), *offset;
    Text without = reply_text(offsets, "without_factor");
    printf("Offsets without a factor: %s of %s", without.text, reply_text(offsets, "count").text);
    bool is_all = !strcmp(without.text, number_text(json_array_size(first)).text);
    size_t i;
    json_array_foreach (first, i, offset)
        printf("%s%s",
               i        ? ", "
               : is_all ? ", namely "
                        : ". The first are ",
               reply_clean(offset).text);
    puts(".");
}

static void print_window_depth(const json_t *offsets) {
    const json_t *searched = json_object_get(offsets, "searched");
    if (!json_array_size(searched)) return;
    fputs("Offsets are counted over all jobs, which have tried the primes ", stdout);
    number_print_ranges(searched);
    puts(" on every offset.");
}

static void print_levels(const json_t *status) {
    const json_t *levels = json_object_get(status, "levels"), *level;
    if (!levels) return;
    fputs("Numbers at each level:", stdout);
    size_t i;
    json_array_foreach (levels, i, level)
        printf("%s %.0f at %.0f bits", i ? "," : "", reply_number(level, "numbers"),
               reply_number(level, "bits"));
    double ended = reply_number(status, "numbers_ended");
    if (ended > 0)
        printf("%s %.0f left as factored or prime", json_array_size(levels) ? "," : "", ended);
    puts(".");
}

// These two print a job's lists, and return a few words for the summary on what was found.
static Text print_factor_lists(const json_t *lists, const json_t *status) {
    size_t i;
    const json_t *entry;
    json_array_foreach (json_object_get(lists, LIST_OTHER_FACTORS), i, entry)
        printf("Also seen: %s\n", reply_factor(entry).text);
    json_array_foreach (json_object_get(lists, LIST_PRIMES), i, entry)
        printf("%s is prime\n", reply_clean(entry).text);
    size_t known = json_array_size(json_object_get(lists, LIST_KNOWN_FACTORS));
    if (known)
        printf("Skipped, as factored already: %s.\n", text_count((double)known, "number").text);
    double factors = reply_number(status, "factor_count");
    return factors > 0 ? text_count(factors, "factor") : text_of("no factor");
}

static Text print_own_lists(const json_t *status, const ListForm *list) {
    Text found = {""};
    for (; list->name; list++) {
        const json_t *entries = json_object_get(status, list->name);
        size_t count = json_array_size(entries);
        for (size_t i = 0; i < count && (!list->is_positional || reply_is_complete(status)); i++)
            list->print(stdout, json_array_get(entries, i));
        found = text_of("%s%s%s", found.text, *found.text ? ", " : "",
                        text_count((double)count, list->noun).text);
    }
    return found;
}

static void print_summary(const json_t *status, const Job *job, Text found) {
    printf("Job %.0f (%s) ", reply_number(status, "id"), reply_text(status, "title").text);
    if (reply_is_complete(status)) {
        printf("is complete: %s.\n", found.text);
    } else {
        Text progress = report_progress(status, job);
        Text state = reply_text(status, "state");
        printf("is %s: %s\n", strcmp(state.text, "active") != 0 ? state.text : "not complete",
               progress.text + strspn(progress.text, " "));
    }
    const CheckMethod *method = job ? job->search->method : &CHECK_BY_RINGERS;
    printf("Checked: %s, canary %s, %s %s.\n",
           text_count(reply_number(status, "units_done"), "unit").text,
           reply_text(status, "canary").text,
           text_count(reply_number(status, "ringers_found"), method->test_noun).text,
           method->test_verb);
    double reused = reply_number(status, "work_reused");
    if (reused > 0)
        printf("Taken over from other jobs: %g%% of what is done.\n",
               floor(1000 * fmin(reused / reply_number(status, "work_done") + 1e-12, 1)) / 10);
    double rejected = reply_number(status, "units_rejected"),
           unchecked = reply_number(status, "units_unchecked");
    if (rejected > 0)
        printf("Rejected and given out again: %s.\n", text_count(rejected, "result").text);
    if (unchecked > 0)
        printf("Too regular for ringers, and checked by the canary alone: %s.\n",
               text_count(unchecked, "unit").text);
}

static void print_trust(const json_t *status) {
    double waiting = reply_number(status, "checks_waiting"),
           reopened = reply_number(status, "units_reopened");
    if (waiting > 0 || reply_number(status, "work_checked") > 0)
        printf("Run again by another account: %.2f%% of what is done; %s for that.\n"
               "Resting on one account's word: %.2f%%.\n",
               100 * reply_number(status, "double_checked"),
               waiting == 1 ? "1 span waits" : text_of("%.0f spans wait", waiting).text,
               100 - 100 * reply_number(status, "double_checked"));
    double by_link = reply_number(status, "work_checked_by_same_link");
    if (by_link > 0)
        printf(
            "Run again by an account from the same link, which may be the same person: %.2f%%.\n",
            100 * fmin(by_link / reply_number(status, "work_done"), 1));
    if (reopened > 0) printf("Done, and then reopened: %s.\n", text_count(reopened, "unit").text);
    size_t i;
    const json_t *span;
    json_array_foreach (json_object_get(status, "parked"), i, span)
        printf("Parked until the job is resumed: %s to %s (%s)\n", reply_text(span, "begin").text,
               reply_text(span, "end").text, reply_text(span, "reason").text);
}

static bool print_words(SearchTable searches, Link *link, int64_t id, const json_t *status,
                        Error *error) {
    const json_t *offsets = json_object_get(status, "offsets");
    json_t *rest = offsets ? stream_list(link, id, (ListSink){LIST_SMALLEST, print_smallest}, error)
                           : stream_list(link, id, (ListSink){LIST_FACTORS, print_factor}, error);
    if (!rest) return false;
    const ListForm *lists = lists_of(searches, status);
    Text found = lists ? print_own_lists(rest, lists) : print_factor_lists(rest, status);
    json_decref(rest);
    if (offsets) print_offsets(offsets);
    // A newer coordinator may have a search that this program lacks. The job is then NULL, and its
    // rate is shown with no unit of measure.
    Job *job = job_open(searches, json_object_get(status, "spec"), error);
    print_summary(status, job, found);
    print_window_depth(offsets);
    print_levels(status);
    print_trust(status);
    job_close(job);
    return true;
}

bool answer_print(const Context *context, Link *link, int64_t job, Error *error) {
    json_t *status = pages_job_status(link, job, error);
    if (!status) return false;
    bool ok = arguments_has(&context->arguments, "json")
                  ? print_json(context->searches, link, job, error)
                  : print_words(context->searches, link, job, status, error);
    json_decref(status);
    return ok;
}
