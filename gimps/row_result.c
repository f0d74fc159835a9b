// Makes a result line from the coordinator's report on one exponent. Everything in the line comes
// from that report, and nothing from this program's version or clock, so the same ledger always
// gives the same line.
#include "gimps/row_result.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/protocol/reply.h"
#include "gimps/result_line.h"
#include "searches/finding.h"

#if defined(__x86_64__)
#define ARCHITECTURE "x86_64"
#elif defined(__aarch64__)
#define ARCHITECTURE "ARM64"
#else
#define ARCHITECTURE ""
#endif

// A list of distinct words, with a separator between them. A word that does not fit is only
// counted.
typedef struct {
    const char *separator;
    char text[400];
    json_t *seen;
    int left_out;
} WordList;

static void add_word(WordList *words, const char *word) {
    const size_t room_for_count = 24;
    if (json_object_get(words->seen, word)) return;
    json_object_set_new(words->seen, word, json_null());
    size_t used = strlen(words->text);
    if (used + strlen(words->separator) + strlen(word) + room_for_count > sizeof words->text)
        words->left_out++;
    else
        stpcpy(stpcpy(words->text + used, used ? words->separator : ""), word);
}

static const char *end_words(WordList *words) {
    json_decref(words->seen);
    if (words->left_out)
        stpcpy(words->text + strlen(words->text),
               text_of("%s%d-more", words->separator, words->left_out).text);
    return *words->text ? words->text : "unknown";
}

// A worker may call itself anything, and the checksum's input has no way to quote. So any character
// that could be misread there becomes "?".
static Text plain_label(const json_t *setup, const char *key) {
    Text label = reply_text(setup, key);
    for (char *at = label.text; *at; at++)
        if ((unsigned char)*at > '~' || strchr(";\"\\", *at)) *at = '?';
    return label;
}

// A build has the form "divvy VERSION (TOOLKIT)". Any other goes whole into the details.
static void add_setup(const json_t *setup, WordList *versions, WordList *kernels,
                      WordList *details) {
    Text build = plain_label(setup, "build"), device = plain_label(setup, "device"),
         model = plain_label(setup, "model");
    char version[24], toolkit[sizeof build];
    bool is_divvy = sscanf(build.text, "divvy %23[0-9A-Za-z.-] (%127[^)]", version, toolkit) == 2 &&
                    *version >= '0' && *version <= '9';
    const bool is_cpu = !strcmp(device.text, "cpu"), is_opencl = !strcmp(device.text, "opencl");
    add_word(versions, is_divvy ? version : "unknown");
    add_word(kernels, is_cpu || is_opencl || !strcmp(device.text, "gpu") ? device.text : "unknown");
    add_word(details, text_of("%.72s (%.48s)", model.text,
                              !is_divvy   ? build.text
                              : is_cpu    ? "CPU"
                              : is_opencl ? "OpenCL"
                                          : toolkit)
                          .text);
}

static char *write_with_origin(ResultLine line, const json_t *row, bool is_local) {
    WordList versions = {"+", "", json_object(), 0}, kernels = {"+", "", json_object(), 0},
             details = {", ", "", json_object(), 0};
    size_t i;
    const json_t *setup;
    json_array_foreach (json_object_get(row, "setups"), i, setup)
        add_setup(setup, &versions, &kernels, &details);
    Text timestamp =
        clock_text(json_integer_value(json_object_get(row, "done_at")), "%Y-%m-%d %H:%M:%S");
    line.name = "divvy";
    line.version = end_words(&versions);
    line.kernel = end_words(&kernels);
    line.details = end_words(&details);
    line.os = "Linux"; // divvy runs on no other system.
    line.architecture = is_local ? ARCHITECTURE : "";
    line.timestamp = timestamp.text;
    return result_line_write(&line);
}

// Sorts a row's factors into those that the line reports and those outside it. A factor past the
// one that ended the row is still a factor, so this goes by size and not by list. A proof of
// primality also ends a row, but leaves nothing to find.
static bool sort_findings(const json_t *row, const Assignment *assignment, json_t *factors,
                          json_t *outside, bool *is_cut_short, Error *error) {
    size_t i;
    const json_t *finding;
    json_array_foreach (json_object_get(row, "findings"), i, finding) {
        const json_t *entry = json_object_get(finding, "entry");
        json_t *factor = json_object_get(entry, "factor");
        if (!factor) continue;
        const char *digits = json_string_value(factor);
        if (!digits || digits[strspn(digits, "0123456789")] ||
            !assignment_has_factor(assignment, digits))
            return FAIL(error, ERROR_SYSTEM, "%s: the ledger lists %s, which is not a factor",
                        levels_text(assignment->levels).text, reply_clean(factor).text);
        *is_cut_short |= json_is_true(json_object_get(finding, "ends_row"));
        if (!strcmp(reply_text(finding, "list").text, LIST_KNOWN_FACTORS)) continue;
        unsigned level = level_of_factor(digits);
        bool is_inside = level > assignment->levels.lo && level <= assignment->levels.hi &&
                         !json_object_get(entry, "composite");
        if (is_inside && factor_is_among(digits, assignment->known)) continue;
        if (json_array_append(is_inside ? factors : outside, factor) != 0)
            return FAIL_MEMORY(error);
    }
    return true;
}

bool row_result_make(RowResult *result, const json_t *row, const Assignment *assignment,
                     const Preferences *preferences, bool is_local, Error *error) {
    *result = (RowResult){.outside = json_array()};
    json_t *factors = json_array();
    bool is_cut_short = false;
    bool ok = sort_findings(row, assignment, factors, result->outside, &is_cut_short, error);
    bool is_complete = json_is_true(json_object_get(row, "settled")) && !is_cut_short;
    const ResultLine line = {.levels = assignment->levels,
                             .is_complete = is_complete,
                             .factors = factors,
                             .known = assignment->known,
                             .user = preferences->user.text,
                             .computer = preferences->computer.text,
                             .id = assignment->id};
    if (ok && (line.is_complete || json_array_size(factors)))
        ok = (result->line = write_with_origin(line, row, is_local)) || FAIL_MEMORY(error);
    json_decref(factors);
    return ok;
}

void row_result_clear(RowResult *result) {
    free(result->line);
    json_decref(result->outside);
}
