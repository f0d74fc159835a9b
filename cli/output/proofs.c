// Keeps the lines of the report on chance matches, and puts each into words.
#include "cli/output/proofs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/list.h"

// Honest work falls this many standard deviations short less than one time in a million.
enum { NOTABLE_SHORTFALL = 5 };

static bool is_same(const struct ProofLine *a, const struct ProofLine *b) {
    return a->job == b->job && a->search == b->search && !strcmp(a->name.text, b->name.text);
}

// Adds to a line that is the same, looking no further back than `first`, or else appends the line.
static bool add_line(ProofLines *lines, size_t first, struct ProofLine line, Error *error) {
    for (size_t i = first; i < lines->count; i++)
        if (is_same(&lines->items[i], &line))
            return work_proof_add(&lines->items[i].proof, &line.proof), true;
    return LIST_PUSH(lines, line) || FAIL_MEMORY(error);
}

// A job's units come together, so only the last job's line can be theirs.
bool proof_report_add(ProofReport *report, const AuditedUnit *unit, Error *error) {
    const Search *search = unit->job->search;
    if (!search->ringers) return true;
    WorkProof proof;
    return work_proof_of(&proof, unit, error) &&
           add_line(&report->jobs, report->jobs.count ? report->jobs.count - 1 : 0,
                    (struct ProofLine){unit->job_id, *unit->title, search, proof}, error) &&
           (unit->is_reused ||
            add_line(&report->volunteers, 0, (struct ProofLine){0, unit->volunteer, search, proof},
                     error));
}

// A share is rounded down, so that the report never claims too much.
static Text percent(double share) {
    return text_of("%.1f%%", floor(1000 * share) / 10);
}

static void print_proof(const WorkProof *proof) {
    if (proof->expected <= 0) {
        puts("the residues are too regular for chance matches to prove anything.");
        return;
    }
    printf("%.0f found, %.0f expected. They prove at least %s of the work.", proof->found,
           proof->expected, percent(work_proof_share(proof)).text);
    double uncounted = 1 - proof->countable / proof->work;
    if (uncounted >= 0.001) printf(" %s of it is too regular to count.", percent(uncounted).text);
    if (work_proof_shortfall(proof) >= NOTABLE_SHORTFALL)
        printf(" That is too few for honest work, by %.0f standard deviations.",
               floor(work_proof_shortfall(proof)));
    putchar('\n');
}

void proof_report_print(const ProofReport *report) {
    if (!report->jobs.count) return;
    puts("Chance matches in the finished work, and what they prove with 99% confidence:");
    for (size_t i = 0; i < report->jobs.count; i++) {
        const struct ProofLine *line = &report->jobs.items[i];
        printf("  Job %lld (%s): ", (long long)line->job, line->name.text);
        print_proof(&line->proof);
    }
    for (size_t i = 0; i < report->volunteers.count; i++) {
        const struct ProofLine *line = &report->volunteers.items[i];
        printf("  Volunteer %s (%s): ", line->name.text, line->search->name);
        print_proof(&line->proof);
    }
}

void proof_report_clear(ProofReport *report) {
    free(report->jobs.items);
    free(report->volunteers.items);
}
