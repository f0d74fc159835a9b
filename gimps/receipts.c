// Stores the result lines of finished stages in the ledger, and works out which lines of
// worktodo.txt each of those receipts settles.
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

static bool was_reported(Ledger *ledger, uint64_t p, const char *factor) {
    json_t *receipts = ledger_receipts_of_row(ledger, p);
    bool found = false;
    for (size_t i = 0; !found && i < json_array_size(receipts); i++) {
        ResultLine result;
        Error error;
        json_t *json = result_line_read(&result, line_of(json_array_get(receipts, i)), &error);
        found = json && factor_is_among(factor, result.factors);
        json_decref(json);
    }
    json_decref(receipts);
    return found;
}

// A product of factors divides the number too, and is no discovery. A part of it that no one knows
// of would be, so that gets a warning.
static void note_parts(Ledger *ledger, const Assignment *assignment, const json_t *parts,
                       const Log *log) {
    const Levels levels = assignment->levels;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const char *part = json_string_value(json_array_get(parts, i));
        unsigned level = level_of_factor(part);
        if (factor_is_among(part, assignment->known) || was_reported(ledger, levels.p, part))
            log_line(log, LOG_INFO, "%s holds a product of factors, with the known factor %s",
                     levels_text(levels).text, part);
        else
            log_line(log, LOG_WARNING,
                     "%s holds a product of factors, and its part %s is not known here. If GIMPS "
                     "lacks it too, a lower level missed it: add Factor=%" PRIu64 ",%u,%u",
                     levels_text(levels).text, part, levels.p, level - 1, level);
    }
}

static void store(Ledger *ledger, const StageQueue *queue, const Stage *stage, bool *has_repeat) {
    Assignment assignment = stage->entry->assignment;
    assignment.levels = stage->levels;
    RowResult result;
    Error error;
    if (row_result_make(&result, stage->row, &assignment, queue->preferences, queue->is_local,
                        &error) &&
        (result.line || FAIL(&error, ERROR_SYSTEM, "job %lld ended early, at no new factor",
                             (long long)stage->job))) {
        note_parts(ledger, &assignment, result.outside, queue->log);
        *has_repeat |= !ledger_receipt_add(
            ledger, stage->levels.p, queue->is_local ? stage->job : 0,
            json_integer_value(json_object_get(stage->row, "last_lease")), result.line);
    } else {
        ledger_fail(ledger, &error);
    }
    row_result_clear(&result);
}

bool receipts_store(Ledger *ledger, StageQueue *queue, bool *has_repeat, Error *error) {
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

// This is what one receipt does to the lines of its exponent.
typedef struct {
    Levels levels;
    Text id;
    bool is_appended, is_last;
    bool has_own_line; // Some line of worktodo.txt ends at the same level as the receipt.
} ReceiptEffect;

static int compare_effects(const void *a, const void *b) {
    const Levels *left = a, *right = b;
    if (left->p != right->p) return left->p < right->p ? -1 : 1;
    return (int)left->lo - (int)right->lo;
}

static ReceiptEffect *first_of(ReceiptEffect *effects, size_t count, uint64_t p) {
    while (count) {
        size_t half = count / 2;
        if (effects[half].levels.p < p)
            effects += half + 1, count -= half + 1;
        else
            count = half;
    }
    return effects;
}

// A missing id matches any, since an id may have been added to the line after the work began. Two
// different ids are two assignments.
static bool covers(const ReceiptEffect *effect, const Assignment *assignment, unsigned level) {
    return level >= effect->levels.lo && level < LESSER(effect->levels.hi, assignment->levels.hi) &&
           (!*assignment->id || !*effect->id.text || !strcasecmp(assignment->id, effect->id.text));
}

static void note_own_line(ReceiptEffect *effect, WorktodoEntry *entry) {
    effect->has_own_line |= entry->assignment.levels.hi == effect->levels.hi &&
                            covers(effect, &entry->assignment, entry->appended_to);
}

// A receipt also counts for a line that goes to a higher level, as after a stage or when a level
// was raised, unless there is another line that the receipt fits exactly.
static void apply(ReceiptEffect *effect, WorktodoEntry *entry) {
    const Assignment *assignment = &entry->assignment;
    if (effect->has_own_line && assignment->levels.hi != effect->levels.hi) return;
    unsigned new_level = effect->is_last ? assignment->levels.hi : effect->levels.hi;
    if (covers(effect, assignment, entry->stored_to)) entry->stored_to = new_level;
    if (effect->is_appended && covers(effect, assignment, entry->appended_to))
        entry->appended_to = new_level;
}

static void visit_pairs(ReceiptEffect *effects, size_t count, Worktodo *worktodo,
                        void (*visit)(ReceiptEffect *, WorktodoEntry *)) {
    for (size_t i = 0; i < worktodo->entries.count; i++) {
        WorktodoEntry *entry = &worktodo->entries.items[i];
        const uint64_t p = entry->assignment.levels.p;
        const unsigned appended_to = entry->appended_to;
        for (ReceiptEffect *effect = first_of(effects, count, p);
             effect < effects + count && effect->levels.p == p; effect++)
            visit(effect, entry);
        worktodo->is_edited |= entry->appended_to != appended_to;
    }
}

bool receipts_apply(const json_t *receipts, Worktodo *worktodo, StopAfterFactor stop,
                    Error *error) {
    size_t count = json_array_size(receipts);
    if (!count) return true;
    ReceiptEffect *effects = calloc(count, sizeof *effects);
    if (!effects) return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const json_t *receipt = json_array_get(receipts, i);
        ResultLine result;
        json_t *json = result_line_read(&result, line_of(receipt), error);
        if (!json) return free(effects), false;
        effects[i] =
            (ReceiptEffect){result.levels, text_of("%s", result.id), receipt_is_appended(receipt),
                            !result.is_complete || (result.factors && stop != STOP_NEVER), false};
        json_decref(json);
    }
    qsort(effects, count, sizeof *effects, compare_effects);
    visit_pairs(effects, count, worktodo, note_own_line);
    visit_pairs(effects, count, worktodo, apply);
    free(effects);
    return true;
}

bool receipt_print(const char *line, Error *error) {
    ResultLine result;
    json_t *json = result_line_read(&result, line, error);
    if (!json) return false;
    size_t count = json_array_size(result.factors);
    printf("%s: %s", levels_text(result.levels).text,
           count > 1 ? "the factors"
           : count   ? "the factor"
                     : "no factor");
    for (size_t i = 0; i < count; i++)
        printf("%s %s", i ? "," : "", reply_clean(json_array_get(result.factors, i)).text);
    if (result.is_complete)
        printf(" (%.4g GHz-days)\n", levels_credit(result.levels, HUGE_VAL));
    else
        puts(" (stopped there)");
    json_decref(json);
    return true;
}
