// Reads a GPU's temperature through NVIDIA's management library, NVML. The library comes with the
// driver, so it is loaded at run time. Nothing here changes a card's settings.
#pragma once

#include "common/base/error.h"
#include "common/protocol/device.h"

typedef struct Thermometer Thermometer;

// Returns NULL, with the cause, for a CPU, or if the library is missing or does not know the card.
Thermometer *thermometer_open(const Device *device, Error *why);

// Returns false if the card gives no reading now. These two take NULL, which never has one.
bool thermometer_read(const Thermometer *thermometer, unsigned *celsius);
void thermometer_close(Thermometer *thermometer);
