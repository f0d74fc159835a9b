// A coordinator with one Mersenne job and a volunteer, for the tests of what volunteers can do.
#pragma once

#include "tests/unit/misbehaviour.h"

enum { UNIT = 30000 };             // The usual unit has this many values of k.
static const uint64_t P = 7027303; // The job searches this exponent.

// Opens a job of about this many units, with a volunteer of this name as the caller.
Fixture open_with(int units, const char *name);

// Does `count` units honestly, and requires that each is accepted.
void do_units(Fixture *fixture, uint64_t worker, int count, double work);

// Runs a statement on the coordinator's own connection, and returns its first value. The tests use
// it to see what the ledger stores, and to pass over hundreds of units of honest work.
int64_t run_sql(Fixture *fixture, const char *sql);
