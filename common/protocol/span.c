// Compares points and spans, and writes and reads their text.
#include "common/protocol/span.h"

#include <stdlib.h>
#include <string.h>

#include "common/math/number.h"

int point_compare(Point a, Point b) {
    if (a.row != b.row) return a.row < b.row ? -1 : 1;
    return (a.column > b.column) - (a.column < b.column);
}

bool point_before(Point a, Point b) {
    return point_compare(a, b) < 0;
}

bool point_equal(Point a, Point b) {
    return point_compare(a, b) == 0;
}

Point point_lesser(Point a, Point b) {
    return point_before(a, b) ? a : b;
}

Point point_greater(Point a, Point b) {
    return point_before(a, b) ? b : a;
}

Point point_next(Point at) {
    return (Point){at.row, at.column + 1};
}

Span span_of_row(uint64_t row) {
    return (Span){{row, 0}, {row + 1, 0}};
}

Span span_overlap(Span a, Span b) {
    return (Span){point_greater(a.begin, b.begin), point_lesser(a.end, b.end)};
}

bool span_holds(Span span, Point at) {
    return !point_before(at, span.begin) && point_before(at, span.end);
}

bool span_is_empty(Span span) {
    return !point_before(span.begin, span.end);
}

Span span_whole_rows(Span span) {
    return (Span){span_of_row(span.begin.row).begin,
                  span.end.column ? span_of_row(span.end.row).end : span.end};
}

static int compare_begins(const void *a, const void *b) {
    return point_compare(((const Span *)a)->begin, ((const Span *)b)->begin);
}

void spans_merge(SpanList *spans) {
    if (!spans->count) return;
    qsort(spans->items, spans->count, sizeof *spans->items, compare_begins);
    Span *kept = spans->items;
    for (const Span *next = kept + 1; next < spans->items + spans->count; next++)
        if (point_before(kept->end, next->begin))
            *++kept = *next;
        else
            kept->end = point_greater(kept->end, next->end);
    spans->count = (size_t)(kept - spans->items) + 1;
}

Text point_text(Point at) {
    Text text = number_text(at.row);
    stpcpy(stpcpy(strchr(text.text, '\0'), ":"), number_text(at.column).text);
    return text;
}

Text span_text(Span span) {
    return text_of("%s to %s", point_text(span.begin).text, point_text(span.end).text);
}

bool point_read(const char **text, Point *at) {
    u128 row;
    if (!number_read_decimal(text, &row) || row > UINT64_MAX || **text != ':') return false;
    ++*text;
    at->row = (uint64_t)row;
    return number_read_decimal(text, &at->column);
}
