// Keeps lists of hits in order, and adds tallies together.
#include "common/protocol/tally.h"

#include <stdlib.h>

#include "common/base/list.h"

static int compare_hits(const void *a, const void *b) {
    return point_compare(((const Hit *)a)->at, ((const Hit *)b)->at);
}

bool hits_add(HitList *hits, Hit hit, Error *error) {
    return LIST_PUSH(hits, hit) || FAIL_MEMORY(error);
}

void hits_sort(HitList *hits) {
    if (hits->count) qsort(hits->items, hits->count, sizeof(Hit), compare_hits);
}

bool hits_contain(const HitList *sorted, Hit hit) {
    if (!sorted->count) return false;
    const Hit *found = bsearch(&hit, sorted->items, sorted->count, sizeof(Hit), compare_hits);
    return found && found->value == hit.value;
}

void hits_clear(HitList *hits) {
    free(hits->items);
    *hits = (HitList){0};
}

bool tally_add(Tally *total, const Tally *part, Error *error) {
    for (size_t i = 0; i < part->hits.count; i++)
        if (!hits_add(&total->hits, part->hits.items[i], error)) return false;
    total->canary += part->canary;
    return true;
}

void tally_clear(Tally *tally) {
    hits_clear(&tally->hits);
    tally->canary = 0;
}
