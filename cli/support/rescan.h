// Scans a random sample of an audit's units again, with the tags that they had, and names each
// difference. Only a scan can show that something was left out.
#pragma once

#include "server/audit/audit.h"

// The caller sets the first four members, and zeroes the rest.
typedef struct {
    double share;  // Each unit is scanned with this chance.
    Device chosen; // A search that has no kernels for this device is scanned on the CPU.
    Device device; // The scanner is open on this device.
    Random random;
    void (*report)(const char *difference);

    size_t units, differences;
    double progress_due;
    const Search *search; // Only this search has an open scanner.
    Scanner *scanner;
} Rescan;

// Returns false only if the scanning itself failed.
bool rescan_unit(Rescan *rescan, const AuditedUnit *unit, Error *error);
void rescan_close(Rescan *rescan);
