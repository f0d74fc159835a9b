// Plans the front of an open unit, given what accepted results have searched there already.
//
// What is left of a row is a few ranges of k, called pieces. A worker can only be told to scan one
// range, of bits or of k, for a set of exponents. So a lease takes the window's first piece, and
// every later piece with the same range. Other pieces wait for a later lease of the same span.
#include <math.h>
#include <stdlib.h>

#include "common/base/list.h"
#include "common/math/number.h"
#include "common/protocol/wire.h"
#include "searches/progression/progression.h"

enum { WIDENING = 8 };

typedef struct {
    Row row;
    size_t place;  // This many rows of the window come before the piece's.
    bool is_next;  // The row's exponent is the next prime after that of the row before.
    bool is_whole; // The piece is all that the job has of its row in the window.
} Piece;

typedef struct {
    Piece *items;
    size_t count, capacity;
    double size, reused; // The window has this many values of k, and other jobs did this many.
    double size_before, reused_before; // The same two, up to the first piece.
    size_t rows;
} Pieces;

static Row clip(Row row, Span span) {
    Span part = span_overlap(span, (Span){{row.p, row.k_begin}, {row.p, row.k_end}});
    return span_is_empty(part) ? (Row){row.p, 0, 0}
                               : (Row){row.p, part.begin.column, part.end.column};
}

// Takes what a donor searched out of the pieces from `first` on, which are those of one row.
static bool subtract(Pieces *pieces, size_t first, Donor *donor, Row done) {
    for (size_t i = first, count = pieces->count; i < count; i++) {
        Piece *piece = &pieces->items[i], above = *piece;
        u128 begin = GREATER(piece->row.k_begin, done.k_begin),
             end = LESSER(piece->row.k_end, done.k_end);
        if (begin >= end) continue;
        donor->is_used = true;
        if (!donor->is_own) pieces->reused += (double)(end - begin);
        above.row.k_begin = end, piece->row.k_end = begin;
        if (piece->row.k_begin == begin)
            *piece = above;
        else if (end < above.row.k_end && !LIST_PUSH(pieces, above))
            return false;
    }
    return true;
}

static int compare_pieces(const void *a, const void *b) {
    u128 left = ((const Piece *)a)->row.k_begin, right = ((const Piece *)b)->row.k_begin;
    return (left > right) - (left < right);
}

// `end` is where the row's tail begins.
static bool add_row(Pieces *pieces, Row row, u128 end, bool is_next, const DonorList *donors) {
    size_t first = pieces->count, kept = first;
    double reused = pieces->reused;
    Piece all = {{row.p, row.k_begin, LESSER(row.k_end, end)}, pieces->rows++, is_next, false};
    if (!LIST_PUSH(pieces, all)) return false;
    for (Donor *donor = donors->items; donor < donors->items + donors->count; donor++) {
        if (row.p < donor->span.begin.row || row.p > donor->span.end.row) continue;
        const ProgressionJob *scan = progression_of(donor->scan);
        if (progression_has_prime(scan, row.p) &&
            !subtract(pieces, first, donor, clip(progression_whole_row(scan, row.p), donor->span)))
            return false;
    }
    for (size_t i = first; i < pieces->count; i++) {
        Piece piece = pieces->items[i];
        piece.is_whole = piece.row.k_begin == row.k_begin && piece.row.k_end == row.k_end;
        if (piece.row.k_begin < piece.row.k_end) pieces->items[kept++] = piece;
    }
    pieces->count = kept;
    if (kept > first + 1) qsort(pieces->items + first, kept - first, sizeof all, compare_pieces);
    if (!first && kept) {
        double lead = (double)(pieces->items[0].row.k_begin - row.k_begin);
        pieces->size_before = pieces->size + lead;
        pieces->reused_before = reused + fmin(lead, pieces->reused - reused);
    }
    pieces->size += (double)(row.k_end - row.k_begin);
    return true;
}

static bool find_pieces(const Job *job, const PlanRequest *request, Pieces *pieces) {
    const SpanList *tails = request->tails;
    RowWalk walk = rows_begin(job, request->window);
    size_t tail = 0;
    bool ok = true;
    for (Row row; ok && rows_next(&walk, &row);) {
        while (tail < tails->count && tails->items[tail].begin.row < row.p) tail++;
        bool has_tail = tail < tails->count && tails->items[tail].begin.row == row.p;
        ok = add_row(pieces, row, has_tail ? tails->items[tail].begin.column : row.k_end,
                     walk.is_next, request->donors);
    }
    rows_clear(&walk);
    return ok;
}

static unsigned least_level(const Pieces *pieces) {
    unsigned level = 127; // No candidate is in a higher one.
    for (const Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++)
        level = LESSER(level, level_at_k(piece->row.p, piece->row.k_begin));
    return level;
}

static void keep_level(Pieces *pieces, unsigned level) {
    size_t kept = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        Piece piece = pieces->items[i];
        u128 end = k_at_level(piece.row.p, level + 1);
        if (end < piece.row.k_end) piece.row.k_end = end, piece.is_whole = false;
        if (piece.row.k_begin < end) pieces->items[kept++] = piece;
    }
    pieces->count = kept;
}

static bool has_shape(const ProgressionJob *shape, Row piece, Span window) {
    Row row = clip(progression_whole_row(shape, piece.p), window);
    return row.k_begin == piece.k_begin && row.k_end == piece.k_end;
}

// Returns a job with no exponents, whose range gives exactly this piece. The job's own bounds are
// tried first, since the window may have cut the piece short of them.
static ProgressionJob shape_of(const ProgressionJob *job, Row piece, Span window) {
    ProgressionJob shape = {.family = job->family, .by_bits = true};
    const u128 froms[] = {job->by_bits ? progression_first_level(job, piece.p) : 1,
                          level_at_k(piece.p, piece.k_begin)};
    const u128 last_level = level_at_k(piece.p, piece.k_end - 1) + 1;
    const u128 tos[] = {job->by_bits && !job->base.by_level ? job->to : last_level, last_level};
    for (size_t i = job->base.by_level ? 2 : 0; i < 4; i++) {
        shape.from = froms[i / 2], shape.to = tos[i % 2];
        if (has_shape(&shape, piece, window)) return shape;
    }
    shape.by_bits = false, shape.from = piece.k_begin, shape.to = piece.k_end;
    return shape;
}

// Keeps the pieces of one shape, up to the work that is wanted. Returns the work that is lacking.
static double choose(Pieces *pieces, const ProgressionJob *shape, const PlanRequest *request) {
    double left = request->work;
    size_t kept = 0;
    for (size_t i = 0; i < pieces->count && left > 0; i++) {
        Piece piece = pieces->items[i];
        if (!has_shape(shape, piece.row, request->window)) continue;
        double size = (double)(piece.row.k_end - piece.row.k_begin);
        if (size > 1 && size > 1.25 * left)
            piece.row.k_end = piece.row.k_begin + (u128)fmax(left, 1);
        left -= row_work(piece.row);
        pieces->items[kept++] = piece;
    }
    pieces->count = kept;
    return left;
}

static json_t *write_spec(const Job *job, const ProgressionJob *shape, const Pieces *pieces) {
    json_t *exponents = json_array();
    for (size_t i = 0; i < pieces->count;) {
        Exponents item = {pieces->items[i].row.p, pieces->items[i].row.p};
        while (++i < pieces->count && pieces->items[i].is_next &&
               pieces->items[i].place == pieces->items[i - 1].place + 1)
            item.last = pieces->items[i].row.p;
        wire_append(&exponents, json_string(exponents_text(item).text));
    }
    return progression_scan_spec(job->search, shape, exponents);
}

// Says whether the pieces are all that the job has from the window's start to the last of them.
static bool is_all(const Job *job, const Pieces *pieces, Span span) {
    const Piece *last = &pieces->items[pieces->count - 1];
    for (const Piece *piece = pieces->items; piece < last; piece++)
        if (!piece->is_whole) return false;
    Row row = clip(progression_whole_row(progression_of(job), last->row.p), span);
    return last->place + 1 == pieces->count && row.k_begin == last->row.k_begin;
}

static bool plan_lease(const Job *job, const PlanRequest *request, Pieces *pieces, Plan *plan) {
    const ProgressionJob *self = progression_of(job);
    if (job->by_level) keep_level(pieces, plan->level);
    ProgressionJob shape = shape_of(self, pieces->items[0].row, request->window);
    bool is_untouched = pieces->count == pieces->rows;
    for (size_t i = 0; i < pieces->count; i++)
        is_untouched &=
            pieces->items[i].is_whole && has_shape(&shape, pieces->items[i].row, request->window);
    plan->wants_more = choose(pieces, &shape, request) > 0 && !is_untouched;
    Row last = pieces->items[pieces->count - 1].row;
    bool ends_row = last.k_end == progression_whole_row(self, last.p).k_end;
    plan->span.end = point_lesser(request->unit.end,
                                  ends_row ? span_of_row(last.p).end : (Point){last.p, last.k_end});
    plan->kind = job->scan_spec && is_all(job, pieces, plan->span) ? PLAN_WHOLE : PLAN_PART;
    return plan->kind == PLAN_WHOLE || (plan->spec = write_spec(job, &shape, pieces));
}

static void plan_covered(Plan *plan, double size, double reused) {
    plan->kind = PLAN_COVERED;
    plan->reused_share = size > 0 ? fmin(reused / size, 1) : 0;
}

// A job's own results never overlap, and have no candidate that it lacks. So where they alone cover
// a span, and lie within it, their canaries add up to the span's. Returns false if that is not so.
static bool add_own_canaries(const PlanRequest *request, Plan *plan) {
    const DonorList *donors = request->donors;
    for (const Donor *donor = donors->items; donor < donors->items + donors->count; donor++) {
        if (!donor->is_used) continue;
        if (!donor->is_own || point_before(donor->span.begin, plan->span.begin) ||
            point_before(plan->span.end, donor->span.end))
            return false;
        plan->canary += donor->canary;
    }
    return !request->tails->count;
}

static bool plan_front(const Job *job, const PlanRequest *request, Plan *plan, Error *error) {
    Pieces pieces = {0};
    *plan = (Plan){.span = request->window};
    bool ok = find_pieces(job, request, &pieces);
    if (job->by_level) plan->level = least_level(&pieces);
    if (!ok || !pieces.count) {
        plan_covered(plan, pieces.size, pieces.reused);
        plan->wants_more = true;
    } else if (plan->level > request->level) {
        plan->kind = PLAN_LATER, plan->wants_more = true;
    } else if (request->work > 0) {
        ok = plan_lease(job, request, &pieces, plan);
    } else if (pieces.size_before > 0 && (pieces.rows == 1 || pieces.items[0].place)) {
        plan->span.end = (Point){pieces.items[0].row.p, pieces.items[0].row.k_begin};
        plan_covered(plan, pieces.size_before, pieces.reused_before);
    }
    free(pieces.items);
    plan->has_canary = plan->kind == PLAN_COVERED;
    return (ok || FAIL_MEMORY(error)) &&
           (!plan->has_canary || add_own_canaries(request, plan) ||
            progression_canary(job, plan->span, &plan->canary, error));
}

static Point widen(const Job *job, Span unit, Point end) {
    RowWalk walk = rows_begin(job, unit);
    size_t had = 0, count = 0;
    Point wider = end;
    for (Row row; count < LESSER(WIDENING * had + 1, MAX_ROWS_PER_CUT); count++) {
        if (!rows_next(&walk, &row)) {
            wider = unit.end;
            break;
        }
        had += !point_before(end, (Point){row.p, row.k_end});
        wider = span_of_row(row.p).end;
    }
    rows_clear(&walk);
    return point_lesser(point_greater(wider, end), unit.end);
}

static bool is_candidate(const Job *job, Point at) {
    if (!progression_has_prime(progression_of(job), at.row)) return false;
    Row row = progression_whole_row(progression_of(job), at.row);
    return at.column >= row.k_begin && at.column < row.k_end;
}

const SearchReuse PROGRESSION_REUSE = {.plan = plan_front,
                                       .adopt = progression_adopt,
                                       .widen = widen,
                                       .is_candidate = is_candidate,
                                       .open_part = progression_open_part};
