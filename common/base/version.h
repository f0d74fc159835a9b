// The release number.
#pragma once

#define DIVVY_VERSION "0.2.0"
