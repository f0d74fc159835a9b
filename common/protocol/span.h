// A job's candidates lie on one line. A point is a position on that line, and a span is a stretch
// of it that includes its beginning and not its end.
#pragma once

#include "common/base/text.h"

// A row is one of the numbers searched (a Mersenne exponent) and a column is a candidate for it
// (k). Points are ordered by row, then by column. Not every point has to be a candidate.
typedef struct {
    uint64_t row;
    u128 column;
} Point;

typedef struct {
    Point begin, end;
} Span;

typedef struct {
    Span *items;
    size_t count, capacity;
} SpanList;

int point_compare(Point a, Point b);
bool point_before(Point a, Point b);
bool point_equal(Point a, Point b);
Point point_lesser(Point a, Point b);
Point point_greater(Point a, Point b);
Point point_next(Point at);
Span span_of_row(uint64_t row);
Span span_overlap(Span a, Span b); // The overlap may be empty.
bool span_holds(Span span, Point at);
bool span_is_empty(Span span);
Span span_whole_rows(
    Span span); // This reaches from the start of its first row to the end of its last.
void spans_merge(SpanList *spans); // Sorts the spans, and joins those that overlap or touch.

Text span_text(Span span); // This gives "BEGIN to END".

// A point's text is "ROW:COLUMN". The reader moves `*text` past it.
Text point_text(Point at);
bool point_read(const char **text, Point *at);
