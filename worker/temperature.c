// Loads NVML, finds a device's card in it, and reads the card's temperature.
//
// NVML numbers the cards in its own order, and ignores CUDA_VISIBLE_DEVICES. So the card is found
// by its address on the PCI bus.
#include "worker/temperature.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { NVML_SUCCESS = 0, NVML_TEMPERATURE_GPU = 0 };

struct Thermometer {
    void *library, *card;
    int (*start)(void);
    int (*stop)(void);
    int (*find)(const char *bus_id, void **card);
    int (*read)(void *card, int sensor, unsigned *celsius);
};

// `function` is the address of a pointer to a function.
static bool load(void *library, const char *name, void *function) {
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol;
}

// NVML counts its starts and stops, so each device may have a thermometer of its own.
static bool connect_to_card(Thermometer *self, const Device *device, Error *why) {
    if (!load(self->library, "nvmlInit_v2", &self->start) ||
        !load(self->library, "nvmlShutdown", &self->stop) ||
        !load(self->library, "nvmlDeviceGetHandleByPciBusId_v2", &self->find) ||
        !load(self->library, "nvmlDeviceGetTemperature", &self->read))
        return FAIL(why, ERROR_SYSTEM,
                    "NVIDIA's management library lacks a function that is needed");
    int status = self->start();
    if (status != NVML_SUCCESS)
        return FAIL(why, ERROR_SYSTEM, "NVIDIA's management library does not start (error %d)",
                    status);
    status = self->find(device->bus_id.text, &self->card);
    if (status == NVML_SUCCESS) return true;
    self->stop();
    return FAIL(why, ERROR_SYSTEM, "NVIDIA's management library has no card at %s (error %d)",
                device->bus_id.text, status);
}

Thermometer *thermometer_open(const Device *device, Error *why) {
    if (device->vendor != VENDOR_NVIDIA || !*device->bus_id.text)
        return FAIL_NULL(why, ERROR_INPUT, "divvy cannot read the temperature of %s",
                         device->name.text);
    Thermometer *self = calloc(1, sizeof *self);
    if (!self) return NO_MEMORY(why);
    self->library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!self->library)
        error_set(why, ERROR_SYSTEM,
                  "cannot load libnvidia-ml.so.1, which comes with NVIDIA's driver");
    else if (connect_to_card(self, device, why))
        return self;
    else
        dlclose(self->library);
    free(self);
    return NULL;
}

bool thermometer_read(const Thermometer *thermometer, unsigned *celsius) {
    return thermometer &&
           thermometer->read(thermometer->card, NVML_TEMPERATURE_GPU, celsius) == NVML_SUCCESS;
}

void thermometer_close(Thermometer *thermometer) {
    if (!thermometer) return;
    thermometer->stop();
    dlclose(thermometer->library);
    free(thermometer);
}
