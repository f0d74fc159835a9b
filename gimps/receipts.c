// A finished stage's way to the disk.
#include "gimps/receipts.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/protocol/reply.h"
#include "gimps/result_line.h"
#include "gimps/row_result.h"

static const char *line_of(const json_t *receipt) {
    return json_string_value(json_object_get(receipt, "line"));
}

bool receipt_is_appended(const json_t *receipt) {
    return json_is_true(json_object_get(receipt, "appended"));
}

static bool was_claimed(Ledger *ledger, uint64_t p, const char *factor) {
    json_t *receipts = ledger_receipts_of_row(ledger, p);
    bool found = false;
    for (size_t i = 0; !found && i < json_array_size(receipts); i++) {
        ResultLine claim;
        Error error;
        json_t *json = claim_read(&claim, line_of(json_array_get(receipts, i)), &error);
        found = json && factor_is_among(factor, claim.factors);
        json_decref(json);
    }
    json_decref(receipts);
    return found;
}

// A product of factors divides too, and is no discovery. A part that no one knows of would be.
static void note_parts(Ledger *ledger, const Assignment *assignment, const json_t *parts,
                       const Log *log) {
    const Levels levels = assignment->levels;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const char *part = json_string_value(json_array_get(parts, i));
        unsigned level = verdict_level_of(part);
        if (factor_is_among(part, assignment->known) || was_claimed(ledger, levels.p, part))
            log_line(log, LOG_INFO, "%s holds a product of factors, with the known factor %s",
                     levels_text(levels).text, part);
        else
            log_line(log, LOG_WARNING,
                     "%s holds a product of factors, and its part %s is not known here. If GIMPS "
                     "lacks it too, a lower level missed it: add Factor=%" PRIu64 ",%u,%u",
                     levels_text(levels).text, part, levels.p, level - 1, level);
    }
}

static void store(Ledger *ledger, const Queue *queue, const Stage *stage, bool *has_repeat) {
    Assignment assignment = stage->entry->assignment;
    assignment.levels = stage->levels;
    Verdict verdict;
    Error error;
    if (verdict_reach(&verdict, stage->row, &assignment, queue->preferences, queue->is_local,
                      &error) &&
        (verdict.line || FAIL(&error, ERROR_SYSTEM, "job %lld ended early, at no new factor",
                              (long long)stage->job))) {
        note_parts(ledger, &assignment, verdict.outside, queue->log);
        *has_repeat |= !ledger_receipt_add(
            ledger, stage->levels.p, queue->is_local ? stage->job : 0,
            json_integer_value(json_object_get(stage->row, "last_lease")), verdict.line);
    } else {
        ledger_fail(ledger, &error);
    }
    verdict_clear(&verdict);
}

bool receipts_store(Ledger *ledger, Queue *queue, bool *has_repeat, Error *error) {
    ledger_begin(ledger, clock_now());
    for (size_t i = 0; i < queue->stages.count; i++) {
        Stage *stage = &queue->stages.items[i];
        if (!stage_is_due(stage)) continue;
        store(ledger, queue, stage, has_repeat);
        stage->job = 0, stage->entry = NULL;
    }
    return ledger_end(ledger, error);
}

json_t *receipts_load(Ledger *ledger, Error *error) {
    ledger_begin(ledger, clock_now());
    json_t *receipts = ledger_receipts_open(ledger);
    if (ledger_end(ledger, error)) return receipts;
    json_decref(receipts);
    return NULL;
}

// What a receipt does to the lines of its exponent.
typedef struct {
    Levels levels;
    Text id;
    bool is_appended, is_last;
    bool has_own_line; // one that ends where it does
} Effect;

static int compare_effects(const void *a, const void *b) {
    const Levels *left = a, *right = b;
    if (left->p != right->p) return left->p < right->p ? -1 : 1;
    return (int)left->lo - (int)right->lo;
}

static Effect *first_of(Effect *effects, size_t count, uint64_t p) {
    while (count) {
        size_t half = count / 2;
        if (effects[half].levels.p < p)
            effects += half + 1, count -= half + 1;
        else
            count = half;
    }
    return effects;
}

// An id may have been added to the line since. Two different ids are two assignments.
static bool covers(const Effect *effect, const Assignment *assignment, unsigned level) {
    return level >= effect->levels.lo && level < LESSER(effect->levels.hi, assignment->levels.hi) &&
           (!*assignment->id || !*effect->id.text || !strcasecmp(assignment->id, effect->id.text));
}

static void note_own_line(Effect *effect, Entry *entry) {
    effect->has_own_line |= entry->assignment.levels.hi == effect->levels.hi &&
                            covers(effect, &entry->assignment, entry->saved_to);
}

// A line that reaches further is the receipt's too, as after a stage or a raised level, unless that
// would take the receipt from a line that it fits.
static void apply(Effect *effect, Entry *entry) {
    const Assignment *assignment = &entry->assignment;
    if (effect->has_own_line && assignment->levels.hi != effect->levels.hi) return;
    unsigned reach = effect->is_last ? assignment->levels.hi : effect->levels.hi;
    if (covers(effect, assignment, entry->claimed_to)) entry->claimed_to = reach;
    if (effect->is_appended && covers(effect, assignment, entry->saved_to)) entry->saved_to = reach;
}

static void visit_pairs(Effect *effects, size_t count, Worktodo *worktodo,
                        void (*visit)(Effect *, Entry *)) {
    for (size_t i = 0; i < worktodo->entries.count; i++) {
        Entry *entry = &worktodo->entries.items[i];
        const uint64_t p = entry->assignment.levels.p;
        const unsigned saved_to = entry->saved_to;
        for (Effect *effect = first_of(effects, count, p);
             effect < effects + count && effect->levels.p == p; effect++)
            visit(effect, entry);
        worktodo->is_edited |= entry->saved_to != saved_to;
    }
}

bool receipts_apply(const json_t *receipts, Worktodo *worktodo, StopAfterFactor stop,
                    Error *error) {
    size_t count = json_array_size(receipts);
    if (!count) return true;
    Effect *effects = calloc(count, sizeof *effects);
    if (!effects) return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const json_t *receipt = json_array_get(receipts, i);
        ResultLine claim;
        json_t *json = claim_read(&claim, line_of(receipt), error);
        if (!json) return free(effects), false;
        effects[i] = (Effect){claim.levels, text_of("%s", claim.id), receipt_is_appended(receipt),
                              !claim.is_complete || (claim.factors && stop != STOP_NEVER), false};
        json_decref(json);
    }
    qsort(effects, count, sizeof *effects, compare_effects);
    visit_pairs(effects, count, worktodo, note_own_line);
    visit_pairs(effects, count, worktodo, apply);
    free(effects);
    return true;
}

bool receipt_print(const char *line, Error *error) {
    ResultLine claim;
    json_t *json = claim_read(&claim, line, error);
    if (!json) return false;
    size_t count = json_array_size(claim.factors);
    printf("%s: %s", levels_text(claim.levels).text,
           count > 1 ? "the factors"
           : count   ? "the factor"
                     : "no factor");
    for (size_t i = 0; i < count; i++)
        printf("%s %s", i ? "," : "", reply_clean(json_array_get(claim.factors, i)).text);
    if (claim.is_complete)
        printf(" (%.4g GHz-days)\n", levels_credit(claim.levels, HUGE_VAL));
    else
        puts(" (stopped there)");
    json_decref(json);
    return true;
}
