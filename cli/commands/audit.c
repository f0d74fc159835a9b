// `divvy audit` rechecks a ledger or an export of one, with no coordinator. server/audit/ checks
// the records. It passes each done unit on, to have its chance matches counted and perhaps to be
// scanned again.
#include <stdio.h>

#include "cli/output/proofs.h"
#include "cli/support/export_file.h"
#include "cli/support/rescan.h"
#include "cli/support/settings.h"

typedef struct {
    ProofReport proofs;
    Rescan rescan; // Its share is 0 without --rescan.
} UnitChecks;

static void print_fault(const char *fault) {
    printf("Fault: %s\n", fault);
    fflush(stdout);
}

static bool check_unit(void *context, const AuditedUnit *unit, Error *error) {
    UnitChecks *checks = context;
    return proof_report_add(&checks->proofs, unit, error) &&
           rescan_unit(&checks->rescan, unit, error);
}

static bool prepare_rescan(const Context *context, Rescan *rescan, Error *error) {
    const Arguments *arguments = &context->arguments;
    *rescan = (Rescan){.random = random_secret(), .report = print_fault};
    if (!arguments_has(arguments, "rescan"))
        return !arguments_has(arguments, "device") ||
               FAIL(error, ERROR_INPUT, "--device goes with --rescan");
    const Quantity percentage = {"a percentage from 0 to 100", 0, 100, "%"};
    double percent = 0;
    DeviceList devices;
    if (!arguments_real(arguments, "rescan", percentage, &percent, error) ||
        !settings_devices(context, &devices, error))
        return false;
    devices_log_choice(&devices, &(Log){.least = LOG_WARNING});
    rescan->share = percent / 100, rescan->chosen = devices.items[0];
    return true;
}

static bool read_file(Audit *audit, const Context *context, const char *path, Error *error) {
    const RecordSink sink = {audit_take, audit};
    bool is_ledger;
    return export_file_read(path, sink, &is_ledger, error) &&
           (!is_ledger || ledger_export(path, context->searches, true, sink, error));
}

static void print_summary(AuditCounts counts, const Rescan *rescan) {
    if (rescan->share > 0)
        printf("Scanned %zu of %s again on %s: %s.\n", rescan->units,
               text_count((double)counts.units, "unit").text, rescan->device.name.text,
               rescan->differences ? text_count((double)rescan->differences, "difference").text
                                   : "no difference");
    printf("Audited %s, %s, %s and %s: %s.\n", text_count((double)counts.jobs, "job").text,
           text_count((double)counts.units, "unit").text,
           text_count((double)counts.hits, "hit").text,
           text_count((double)counts.factors, "factor").text,
           counts.faults ? text_count((double)counts.faults, "fault").text : "no fault");
}

static bool run(Context *context, Error *error) {
    const Arguments *arguments = &context->arguments;
    if (arguments->word_count && arguments_has(arguments, "ledger"))
        return FAIL(error, ERROR_INPUT, "name one file to audit");
    const char *path = arguments->word_count ? arguments->words[0]
                                             : arguments_get(arguments, "ledger", DEFAULT_LEDGER);
    UnitChecks checks = {0};
    if (!prepare_rescan(context, &checks.rescan, error)) return false;
    Audit *audit = audit_begin(context->searches, print_fault, error);
    if (!audit) return false;
    audit_send_units(audit, (UnitSink){check_unit, &checks});
    bool ok = read_file(audit, context, path, error);
    AuditCounts counts = audit_end(audit, ok);
    counts.faults += checks.rescan.differences;
    if (ok) {
        proof_report_print(&checks.proofs);
        print_summary(counts, &checks.rescan);
        if (counts.faults) context->exit_status = EXIT_FAILED;
    }
    proof_report_clear(&checks.proofs);
    rescan_close(&checks.rescan);
    return ok;
}

static const Option OPTIONS[] = {
    OPTION_LEDGER_TO_READ,
    {"rescan", "PERCENT", "of the done units to pick at random, and scan again"},
    {"device", "D", "what to scan them on: auto (a GPU, else cores), gpu:N, opencl:N or cpu:N"},
    OPTIONS_END,
};

const Command COMMAND_AUDIT = {
    .name = "audit",
    .usage = "[FILE] [--rescan PERCENT] [--device D]",
    .summary = "Recheck a ledger or an export. Exits with 1 if it has a fault.",
    .example = "divvy.db",
    .options = OPTIONS,
    .most_words = 1,
    .run = run,
};
