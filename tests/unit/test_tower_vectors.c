// Checks the device under test, and the coordinator's own arithmetic, against residues and factors
// of towers that PARI/GP computed. tests/vectors/README.md describes the tables.
#include <stdlib.h>
#include <string.h>

#include "searches/trimod/trimod.h"
#include "tests/unit/support.h"

static char *next_field(char **line) {
    char *field = strsep(line, ",\r\n");
    assert_non_null(field);
    return field;
}

static uint64_t next_number(char **line) {
    return strtoull(next_field(line), NULL, 10);
}

// A job leaves out the primes above half of a small tower, so this puts p back in its range.
static void check_residue(const char *tower, uint64_t p, uint64_t expected) {
    Job *job = trimod_job(tower, p, p + 1, "0");
    ((TrimodJob *)job)->primes = (Range){p, p + 1};
    job->line.end = (Point){p + 1, 0};
    uint64_t by_gmp;
    OK(trimod_residue(trimod_of(job), p, &by_gmp, &error));
    assert_int_equal(by_gmp, expected);
    for (const char *const *kernel = TRIMOD_SCAN.kernels; *kernel; kernel++) {
        Tally tally =
            scan(job, job->line, (ScanOptions){.tags = tags_for_all(), .kernel = *kernel});
        if (!tally.hits.count || tally.hits.items[0].value != expected || tally.canary != 1)
            fail_msg("%s, %s kernel", job->title.text, *kernel);
        tally_clear(&tally);
    }
    job_close(job);
}

// Returns the number of rows that it checked.
static size_t check_residues(VectorSet set) {
    FILE *file = open_vectors(set, "tower_residues.csv");
    size_t rows = 0;
    for (char text[256], *line; (line = fgets(text, sizeof text, file)); rows++) {
        const char *tower = next_field(&line);
        uint64_t p = next_number(&line);
        check_residue(tower, p, next_number(&line));
    }
    fclose(file);
    return rows;
}

TEST(the_sample_of_residues_matches) {
    assert_int_equal(check_residues(VECTORS_SAMPLE), 8);
}

TEST(every_residue_matches) {
    assert_true(check_residues(VECTORS_FULL) > 800);
}

static void check_window(const Job *job, const char *kernel, const char *hits, Random *random) {
    FindingList found = scan_and_judge(job, kernel, random);
    for (size_t i = 0; i < found.count; i++) {
        Text hit = text_of("%s:%s", number_text(finding_factor(&found.items[i])).text,
                           json_string_value(json_object_get(found.items[i].entry, "offset")));
        size_t length = strcspn(hits, " ");
        assert_string_equal(hit.text, text_of("%.*s", (int)length, hits).text);
        hits += length + (hits[length] == ' ');
    }
    assert_string_equal(hits, "");
    findings_clear(&found);
}

// Returns the number of windows that it checked.
static size_t check_windows(VectorSet set) {
    FILE *file = open_vectors(set, "tower_windows.csv");
    Random random = random_seeded(1);
    size_t rows = 0;
    for (char text[4096], *line; (line = fgets(text, sizeof text, file)); rows++) {
        const char *tower = next_field(&line);
        uint64_t begin = next_number(&line), end = next_number(&line);
        const char *first = next_field(&line), *past = next_field(&line);
        Job *job = trimod_job(tower, begin, end, text_of("%s:%s", first, past).text);
        uint64_t primes = next_number(&line);
        // Each scan's canary is then compared with the coordinator's.
        assert_u128_equal(true_canary(job, job->line), primes);
        const char *hits = next_field(&line);
        for (const char *const *kernel = TRIMOD_SCAN.kernels; *kernel; kernel++)
            check_window(job, *kernel, hits, &random);
        job_close(job);
    }
    fclose(file);
    return rows;
}

TEST(the_sample_window_has_exactly_its_hits) {
    assert_int_equal(check_windows(VECTORS_SAMPLE), 1);
}

TEST(every_window_has_exactly_its_hits) {
    assert_true(check_windows(VECTORS_FULL) >= 5);
}
