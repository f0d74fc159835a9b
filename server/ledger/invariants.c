// What the ledger's tables must agree on among themselves, which only an audit of the file can
// check.
#include "server/ledger/query.h"

// Each row that one of these queries returns is a fault, in words.
const char *const INVARIANTS[] = {
    "SELECT 'the file is damaged: ' || integrity_check FROM pragma_integrity_check "
    "WHERE integrity_check != 'ok'",

    "SELECT 'a row of ' || \"table\" || ' refers to a missing one of ' || parent "
    "FROM pragma_foreign_key_check",

    "SELECT 'job ' || l.job || ': lease ' || l.id || ' and its unit disagree' FROM leases AS l "
    "LEFT JOIN units AS u ON (u.job, u.start, u.lease) = (l.job, l.start, l.id) "
    "WHERE repeats IS NULL AND (held != (state IS 'leased' AND u.stop IS l.stop) "
    "OR (" STANDS " AND NOT scan) != (state IS 'done' AND u.stop IS reached))",

    // This is what `searched_below` rests on.
    "WITH runs AS (SELECT job, scan, start, reached, sum(is_first) OVER (PARTITION BY job, scan "
    "ORDER BY start) AS run FROM (SELECT job, scan, start, reached, start IS NOT lag(reached) OVER "
    "(PARTITION BY job, scan ORDER BY start) AS is_first FROM leases WHERE " COVERS ")), "
    "truth AS (SELECT series, span_class(min(start), max(reached)), min(start), job, scan, "
    "max(reached), first_number, last_number FROM runs JOIN jobs ON id = job WHERE series "
    "GROUP BY job, scan, run) "
    "SELECT 'job ' || job || ': its coverage claims what no result that stands has searched' "
    "FROM (SELECT * FROM coverage EXCEPT SELECT * FROM truth) UNION "
    "SELECT 'job ' || job || ': its coverage leaves out a result that stands' "
    "FROM (SELECT * FROM truth EXCEPT SELECT * FROM coverage)",

    "SELECT 'job ' || id || ': it is filed under the wrong numbers' FROM jobs WHERE NOT list AND "
    "(series OR job_numbers(search, spec, 0)) AND (series, first_number, last_number) != "
    "(job_numbers(search, spec, 0), job_numbers(search, spec, 1), job_numbers(search, spec, 2))",

    "SELECT 'job ' || r.job || ': it relies on lease ' || id || ', whose result does not stand' "
    "FROM reliances AS r JOIN leases ON id = lease WHERE is_lost OR NOT (" COVERS ")",

    "SELECT 'the factor ' || n.factor || ' is miscounted' FROM factors AS n LEFT JOIN (SELECT "
    "factor "
    "AS id, sum(list = '" LIST_FACTORS "') AS lists FROM findings GROUP BY factor) USING (id) "
    "WHERE listed != coalesce(lists, 0) OR (lists IS NULL AND NOT is_imported) "
    "UNION ALL SELECT 'the distinct factors are miscounted' FROM distinct_factors "
    "WHERE count != (SELECT count(*) FROM factors WHERE listed)",

    "SELECT 'job ' || id || ': it miscounts the offsets that have a factor' FROM jobs WHERE "
    "offset_count AND offsets_known != (SELECT count(DISTINCT number) FROM factors "
    "WHERE series = jobs.series AND number BETWEEN first_number AND last_number)",

    "SELECT 'job ' || u.job || ': a unit rests on lease ' || l.id || ', which is of another span' "
    "FROM units AS u JOIN leases AS l ON l.id = u.lease "
    "WHERE (u.job, u.start) != (l.job, l.start) OR repeats IS NOT NULL",

    "SELECT 'worker ' || id || ' is credited with ' || units_done || ' units, not its ' || "
    "coalesce(n, 0) FROM workers LEFT JOIN (SELECT worker, count(*) AS n FROM leases WHERE " STANDS
    " GROUP BY worker) ON worker = id WHERE units_done != coalesce(n, 0)",

    "SELECT name || ' is not credited with the units of its workers' FROM accounts WHERE "
    "units_done != (SELECT total(units_done) FROM workers WHERE account = accounts.id)",

    // Sums of doubles differ in their last digits.
    "SELECT 'worker ' || worker || ' is not credited with the work that it did' FROM ("
    "SELECT worker, search, -work AS part, 0 AS size FROM credits UNION ALL "
    "SELECT worker, search, l.work * (" STANDS
    "), l.work FROM leases AS l JOIN jobs ON jobs.id = job) "
    "GROUP BY worker, search HAVING abs(total(part)) > 1e-9 * total(size)",

    "SELECT 'job ' || id || ': it miscounts its second runs' FROM jobs WHERE checks_waiting != "
    "(SELECT count(*) FROM checks WHERE job = jobs.id) OR abs(work_checked - (SELECT total(work) "
    "FROM leases AS l INDEXED BY leases_repeating WHERE repeats NOT NULL AND job = jobs.id "
    "AND " STANDS " AND (SELECT " STANDS " FROM leases WHERE id = l.repeats))) > 1e-9 * jobs.work",

    "SELECT 'job ' || id || ': its offsets do not add up to its factors' FROM jobs WHERE "
    "offset_count AND (offsets_hit, factor_count) != "
    "(SELECT count(*), total(factors) FROM offsets WHERE job = jobs.id)",
};

const size_t INVARIANT_COUNT = COUNT_OF(INVARIANTS);
