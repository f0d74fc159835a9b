// The release number, which `divvy --version` prints and each worker reports.
#pragma once

#define DIVVY_VERSION "0.2.0"
