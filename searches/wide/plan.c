// Plans the front of an open unit, given what other jobs' results have searched there already. The
// front is either covered, or leased as far as the next thing that a result has searched.
#include "searches/wide/wide.h"

// Returns what a donor has searched of a row's range.
static Span searched_in(const Donor *donor, Row row) {
    const Row scanned = wide_row(donor->scan, row.p);
    return span_overlap(donor->span, (Span){{row.p, GREATER(row.k_begin, scanned.k_begin)},
                                            {row.p, LESSER(row.k_end, scanned.k_end)}});
}

// Moves the start of a row's range past all that the donors have searched there without a gap.
static bool pass_searched(Row *row, const DonorList *donors) {
    for (bool has_moved = false;; has_moved = true) {
        Donor *best = NULL;
        u128 end = row->k_begin;
        for (Donor *donor = donors->items; donor < donors->items + donors->count; donor++) {
            const Span part = searched_in(donor, *row);
            if (span_holds(part, (Point){row->p, row->k_begin}) && part.end.column > end)
                best = donor, end = part.end.column;
        }
        if (!best) return has_moved;
        best->is_used = true;
        row->k_begin = end;
    }
}

// Returns the first point of the window that a donor has searched, or else the window's end.
static Point first_searched(const Job *job, Span window, const DonorList *donors) {
    Point first = window.end;
    for (Row row; point_before(window.begin, first) && wide_next_row(job, &window, &row);)
        for (const Donor *donor = donors->items; donor < donors->items + donors->count; donor++) {
            const Span part = searched_in(donor, row);
            if (!span_is_empty(part)) first = point_lesser(first, part.begin);
        }
    return first;
}

// A donor may reach past the window, and so may a covered span.
static bool plan_front(const Job *job, const PlanRequest *request, Plan *plan, Error *error) {
    Span rest = request->unit, covered = request->unit;
    bool is_reused = false, has_work = false;
    for (Row row; !has_work && wide_next_row(job, &rest, &row);) {
        is_reused |= pass_searched(&row, request->donors);
        has_work = row.k_begin < row.k_end;
        if (has_work) covered.end = (Point){row.p, row.k_begin};
    }
    if (has_work && !is_reused) {
        *plan =
            (Plan){.kind = request->work > 0 ? PLAN_WHOLE : PLAN_NOTHING,
                   .span = {covered.begin, first_searched(job, request->window, request->donors)}};
        return true;
    }
    *plan = (Plan){
        .kind = PLAN_COVERED, .span = covered, .reused_share = is_reused, .has_canary = true};
    return wide_canary(job, covered, &plan->canary, error);
}

static bool is_candidate(const Job *job, Point at) {
    const Row row = wide_row(job, at.row);
    return at.column >= row.k_begin && at.column < row.k_end;
}

const SearchReuse WIDE_REUSE = {
    .plan = plan_front, .adopt = wide_adopt, .is_candidate = is_candidate};
