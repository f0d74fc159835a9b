// Short ways for a test to answer a lease, honestly or not. Each that takes a lease also clears it,
// and returns the outcome.
#pragma once

#include "tests/unit/coordinator_fixture.h"

Text finish(Fixture *fixture, Lease lease);
Text botch(Fixture *fixture, Lease lease);      // It reports no hits at all.
Text hide(Fixture *fixture, Lease lease);       // It reports all but the factors.
Text break_down(Fixture *fixture, Lease lease); // It reports that the device failed.

// Reports the honest result of a prefix that has this share of the lease's work.
Text interrupt(Fixture *fixture, Lease lease, double share);

// Asks for a lease as this worker, and returns the error. Its kind is ERROR_NONE if there is none.
Error refusal(Fixture *fixture, uint64_t worker);

// Does all that is offered, second runs too, and returns how many leases that was.
int work_until_idle(Fixture *fixture, uint64_t worker, double work);

double status_number(Fixture *fixture, const char *key);
