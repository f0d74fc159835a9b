// How much of some finished work its chance matches prove. Each match takes a known amount of work
// to find, so their number bounds the work that was done. docs/audit.md gives the method.
#pragma once

#include "server/audit/audit.h"

// Proofs add. Zero one to start.
typedef struct {
    double found, expected; // These count the chance matches.
    double work;            // This is the work that the units claim.
    double countable;       // For this part of it, the number of matches to expect is known.
    double shown, variance; // These estimate the work that was done, from the matches alone.
} WorkProof;

// Makes the proof of one unit of a search that is checked by ringers.
bool work_proof_of(WorkProof *proof, const AuditedUnit *unit, Error *error);
void work_proof_add(WorkProof *total, const WorkProof *part);

// Returns the share of the claimed work that was done at least, with a confidence of 99%.
double work_proof_share(const WorkProof *proof);

// Returns by how many standard deviations the matches fall short of the number expected.
double work_proof_shortfall(const WorkProof *proof);
