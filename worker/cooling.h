// --max-temperature: between the blocks of a scan, a card that is too hot rests until it is not.
// The card's clocks, fans and power limit are left alone.
#pragma once

#include "common/base/flag.h"
#include "common/base/log.h"
#include "worker/temperature.h"

// A zeroed Cooling never rests.
typedef struct {
    Thermometer *thermometer;
    unsigned max_celsius;
    Text device_name;
    const Log *log;
    double quiet_until; // A card rests often, so the log says so only now and then.
} Cooling;

// `max_celsius` is 0 for no limit. A device whose temperature cannot be read gets a warning, and
// works without the limit.
Cooling cooling_open(const Device *device, unsigned max_celsius, const Log *log);
void cooling_close(Cooling *cooling);

// Returns once the card is no hotter than its limit, or `cancel` is raised.
void cooling_wait(Cooling *cooling, const Flag *cancel);
