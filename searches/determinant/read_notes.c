// Tells the user how a file was read: the lines that were skipped, anything that was taken in a way
// that might surprise, and the count and orders of the matrices.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "searches/determinant/read.h"

enum { LISTED_ORDERS = 8 };

void notes_add(ReadNotes *self, LogLevel level, size_t line, Text text) {
    size_t *count = &self->remark_counts[level];
    if (*count < NOTES_KEPT) self->remarks[level][*count] = (Remark){line, text};
    ++*count;
}

static Text quote(Slice line) {
    Text text = text_of("%.*s", (int)LESSER(line.end - line.begin, 100), line.begin);
    for (char *tab = text.text; (tab = strchr(tab, '\t'));) *tab = ' ';
    return text_excerpt(text.text);
}

void notes_skip(ReadNotes *self, size_t line, Slice text) {
    LineRange *last = self->range_count ? &self->ranges[self->range_count - 1] : NULL;
    if (line == self->last_skipped) return;
    self->last_skipped = line;
    if (self->skipped_count < NOTES_KEPT)
        self->skipped[self->skipped_count] = (Remark){line, quote(text)};
    else if (last && last->last + 1 == line)
        last->last = line;
    else if (self->range_count < COUNT_OF(self->ranges))
        self->ranges[self->range_count++] = (LineRange){line, line};
    self->skipped_count++;
}

static void log_skipped(const ReadNotes *self, const char *path, const Log *log) {
    for (size_t i = 0; i < LESSER(self->skipped_count, NOTES_KEPT); i++)
        log_note(log, LOG_INFO, "%s: skipped line %zu: %s", path, self->skipped[i].line,
                 self->skipped[i].text.text);
    if (!self->range_count) return;
    char list[COUNT_OF(self->ranges) * 48], *to = list;
    for (const LineRange *range = self->ranges; range < self->ranges + self->range_count; range++) {
        to = stpcpy(to, text_of("%s%zu", to > list ? ", " : "", range->first).text);
        if (range->last > range->first) to = stpcpy(to, text_of("-%zu", range->last).text);
    }
    bool is_whole = self->ranges[self->range_count - 1].last == self->last_skipped;
    log_note(log, LOG_INFO, "%s: skipped %s: %s%s", path,
             text_count((double)(self->skipped_count - NOTES_KEPT), "more line").text, list,
             is_whole ? "" : text_of(", ..., %zu", self->last_skipped).text);
}

static void log_orders(const Blob *blob, const char *path, const Log *log) {
    size_t counts[MOST_ORDER + 1] = {0}, total = 0, orders = 0, order = 0;
    PackedMatrix matrix;
    Error end;
    for (size_t at = 0; at < blob->size / 4 && packed_next(blob, &at, &matrix, &end); total++)
        orders += !counts[matrix.order]++, order = GREATER(order, matrix.order);
    char list[LISTED_ORDERS * 48], *to = stpcpy(list, text_of(" of order %zu", order).text);
    if (orders > LISTED_ORDERS)
        stpcpy(list, text_of(" of %zu orders, up to %zu", orders, order).text);
    if (orders > 1 && orders <= LISTED_ORDERS) to = list;
    for (size_t n = 1; orders > 1 && orders <= LISTED_ORDERS && n <= order; n++)
        if (counts[n])
            to = stpcpy(to,
                        text_of("%c %zu of order %zu", to > list ? ',' : ':', counts[n], n).text);
    log_note(log, LOG_INFO, "%s: read %zu %s%s.", path, total, total == 1 ? "matrix" : "matrices",
             list);
}

void notes_log(const ReadNotes *self, const Blob *blob, const char *path, const Log *log) {
    log_skipped(self, path, log);
    for (LogLevel level = LOG_INFO; level <= LOG_WARNING; level++) {
        size_t count = self->remark_counts[level];
        for (size_t i = 0; i < LESSER(count, NOTES_KEPT); i++)
            log_note(log, level, "%s: line %zu %s.", path, self->remarks[level][i].line,
                     self->remarks[level][i].text.text);
        if (count > NOTES_KEPT)
            log_note(log, level, "%s: and %s like these.", path,
                     text_count((double)(count - NOTES_KEPT), "more line").text);
    }
    log_orders(blob, path, log);
}
