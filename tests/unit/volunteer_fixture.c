// Opens a job for a volunteer, does its units, and looks into its ledger.
#include "tests/unit/volunteer_fixture.h"

#include "server/ledger/query.h"

Fixture open_with(int units, const char *name) {
    Fixture fixture = fixture_open(
        mersenne_spec("7027303", "k", text_of("1e10:1e10+%d", units * UNIT).text, false));
    fixture.account = fixture_volunteer(&fixture, name);
    return fixture;
}

void do_units(Fixture *fixture, uint64_t worker, int count, double work) {
    while (count--)
        assert_string_equal(finish(fixture, fixture_take(fixture, worker, 1, work)).text,
                            "accepted");
}

int64_t run_sql(Fixture *fixture, const char *sql) {
    Ledger *ledger = coordinator_ledger(fixture->coordinator);
    ledger_begin(ledger, fixture->now);
    int64_t value = query_integer(ledger, sql, VALUES(NO_VALUES));
    OK(ledger_end(ledger, &error));
    return value;
}
