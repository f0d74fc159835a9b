// Growing and freeing a list of findings.
#include "searches/finding.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"

bool findings_add(FindingList *findings, Finding finding, Error *error) {
    if (finding.entry && LIST_PUSH(findings, finding)) return true;
    json_decref(finding.entry);
    return FAIL_MEMORY(error);
}

bool finding_is_factor(const Finding *finding) {
    return !strcmp(finding->list, LIST_FACTORS);
}

void findings_clear(FindingList *findings) {
    for (size_t i = 0; i < findings->count; i++) json_decref(findings->items[i].entry);
    free(findings->items);
    *findings = (FindingList){0};
}
