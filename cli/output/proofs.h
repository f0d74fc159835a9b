// Adds up an audit's chance matches for each job and each volunteer, and says what they prove.
#pragma once

#include "server/audit/proof.h"

typedef struct {
    struct ProofLine {
        int64_t job; // This is 0 on a volunteer's line.
        Text name;   // This is the job's title, or the volunteer's name.
        const Search *search;
        WorkProof proof;
    } * items;
    size_t count, capacity;
} ProofLines;

// A volunteer has a line for each search, since each search measures work in its own way.
typedef struct {
    ProofLines jobs, volunteers;
} ProofReport;

// Counts a unit. A search that is not checked by ringers has no chance matches, and is passed over.
bool proof_report_add(ProofReport *report, const AuditedUnit *unit, Error *error);

void proof_report_print(const ProofReport *report);
void proof_report_clear(ProofReport *report);
