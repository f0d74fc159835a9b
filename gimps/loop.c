// Working a folder: one loop that tends its files, the queue and the meter in turn.
#include "gimps/loop.h"

#include <string.h>

#include "gimps/folder.h"
#include "gimps/progress.h"
#include "worker/backoff.h"

static const double TICK_SECONDS = 0.05, IDLE_TICK_SECONDS = 0.25, REMOTE_LOOK_SECONDS = 0.2;

typedef struct {
    const FolderConfig *config;
    Coordinator *coordinator; // of the folder's ledger; with a server, that holds only receipts
    FactorHook hook;
    Folder folder;
    Queue queue;
    const Search *search;
    DeviceList devices;
    WorkerConfig worker_config;
    Worker *worker; // started once, when there is first something to do
    Random random;
    double look_at;
    unsigned failures; // to reach the server, in a row
    Error complaint;   // the last one about a file
    bool is_idle, was_interrupted;
} FolderLoop;

static bool start_worker(FolderLoop *self, Error *error) {
    const Log *log = &self->config->log;
    if (!self->devices.count &&
        !devices_choose(&self->devices, "auto", self->config->gentle, error))
        return false;
    devices_log_fallback(&self->devices, log);
    self->worker = worker_start(&self->worker_config, error);
    if (self->worker) log_line(log, LOG_INFO, "working on %s", devices_text(&self->devices).text);
    return self->worker || flag_is_raised(self->queue.interrupt);
}

// A file that cannot be read may be in an editor's hands, so a run that is to go on waits for it.
static bool tend_folder(FolderLoop *self, bool is_urgent, Error *error) {
    if (folder_tend(&self->folder, coordinator_ledger(self->coordinator), &self->queue, is_urgent,
                    error))
        return true;
    if (error->kind != ERROR_INPUT || !self->folder.is_read || self->config->exit_when_idle)
        return false;
    if (strcmp(error->message, self->complaint.message) != 0)
        log_line(&self->config->log, LOG_WARNING, "%s", error->message);
    self->complaint = *error;
    return true;
}

static bool tend_queue(FolderLoop *self, Error *error) {
    if (clock_seconds() < self->look_at) return true;
    if (queue_tend(&self->queue, &self->folder.worktodo, error)) {
        self->failures = 0;
        self->look_at = self->config->server ? clock_seconds() + REMOTE_LOOK_SECONDS : 0;
        return true;
    }
    if (error->kind != ERROR_NETWORK) return false;
    if (!flag_is_raised(self->queue.interrupt))
        self->look_at = clock_seconds() + backoff_after_failure(error, self->failures++,
                                                                &self->random, &self->config->log);
    return true;
}

static bool is_idle(const FolderLoop *self) {
    return !self->queue.stages.count && self->queue.cursor == self->folder.worktodo.entries.count &&
           folder_is_settled(&self->folder, &self->queue);
}

// There are finished stages, and no more results to wait for.
static bool has_only_results(const FolderLoop *self) {
    return queue_has_due(&self->queue) && !queue_has_unfinished(&self->queue);
}

// A worker ends by itself only when all its devices have failed; worker_stop then says why.
static bool work(FolderLoop *self, Meter *meter, Error *error) {
    while (!flag_is_raised(self->queue.interrupt)) {
        if (!tend_folder(self, has_only_results(self), error) || !tend_queue(self, error))
            return false;
        if (!self->config->server && !self->worker && queue_has_unfinished(&self->queue) &&
            !start_worker(self, error))
            return false;
        if (!self->failures) meter_update(meter, &self->queue);

        if (is_idle(self) && self->config->exit_when_idle) return true;
        if (is_idle(self) && !self->is_idle)
            log_line(&self->config->log, LOG_INFO, "waiting for work in %s",
                     self->folder.work.file.text);
        self->is_idle = is_idle(self);
        if (has_only_results(self) && self->folder.is_in_step) continue;
        double tick = self->is_idle ? IDLE_TICK_SECONDS : TICK_SECONDS;
        if (!self->worker)
            clock_sleep(tick);
        else if (worker_wait(self->worker, tick))
            return true;
    }
    log_line(&self->config->log, LOG_INFO, "stopping");
    self->was_interrupted = true;
    return true;
}

// What was finished meanwhile is written now, if the locks allow, and otherwise by the next run.
static bool work_and_stop(FolderLoop *self, Error *error) {
    Meter meter = meter_begin(self->config->folder, &self->config->log);
    bool ok = work(self, &meter, error);
    Error failure;
    bool is_sound = !self->worker || worker_stop(self->worker, &failure);
    ok = ok && (self->config->server || queue_look(&self->queue, error)) &&
         tend_folder(self, true, error);
    if (ok) meter_update(&meter, &self->queue);
    meter_end(&meter);
    if (!is_sound) *error = failure;
    return ok && is_sound;
}

static bool open_and_work(FolderLoop *self, Error *error) {
    const FolderConfig *config = self->config;
    if (!(self->coordinator = coordinator_open(&config->coordinator, clock_now(), error)))
        return false;
    self->worker_config.link = coordinator_link(self->coordinator);
    self->worker_config.devices = &self->devices;
    self->worker_config.searches = (SearchTable){&self->search, 1};
    self->worker_config.interrupt = config->catch_signals();
    self->worker_config.log = config->log;
    self->worker_config.log.least = GREATER(config->log.least, LOG_WARNING);
    self->queue = (Queue){.link = config->server ? &config->server->link : self->worker_config.link,
                          .is_local = !config->server,
                          .preferences = &config->preferences,
                          .interrupt = self->worker_config.interrupt,
                          .log = &config->log};
    if (config->server)
        log_line(&config->log, LOG_INFO, "sharing the work among the workers of %s",
                 config->server->url);
    Ledger *ledger = coordinator_ledger(self->coordinator);
    bool ok = factor_hook_start(&self->hook, ledger, self->worker_config.interrupt, error) &&
              (config->server ||
               queue_adopt(&self->queue, ledger, self->worker_config.searches, error)) &&
              work_and_stop(self, error);
    factor_hook_stop(&self->hook);
    queue_clear(&self->queue);
    coordinator_close(self->coordinator);
    return ok;
}

bool loop_run(const FolderConfig *config, bool *was_interrupted, Error *error) {
    FolderLoop self = {.config = config,
                       .hook = {.config = config->on_factor, .log = config->log},
                       .devices = config->devices,
                       .worker_config = config->worker,
                       .random = random_secret()};
    if (!(self.search = search_find(config->coordinator.searches, "mersenne", error))) return false;
    bool ok = folder_open(&self.folder, config->folder, &config->log, error) &&
              open_and_work(&self, error);
    folder_close(&self.folder);
    *was_interrupted = self.was_interrupted;
    return ok;
}
