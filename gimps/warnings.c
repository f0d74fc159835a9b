// Looks at the names in a GIMPS folder, once at the start, for a missing worktodo.txt and for
// AutoPrimeNet's settings.
#include "gimps/warnings.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gimps/folder.h"

static bool has_file(const char *folder, const char *name) {
    Path path;
    Error too_long;
    return path_format(&path, &too_long, "%s/%s", folder, name) && access(path.text, F_OK) == 0;
}

// Windows ignores letter case and hides extensions, which gives WorkToDo.txt and worktodo.txt.txt.
static int resembles_work_file(const struct dirent *entry) {
    return !strncasecmp(entry->d_name, "worktodo", strlen("worktodo")) &&
           !strstr(entry->d_name, ".lck") && !strstr(entry->d_name, ".divvy-draft");
}

static void warn_of_no_work(const char *folder, const Log *log) {
    struct dirent **similar = NULL;
    int count = scandir(folder, &similar, resembles_work_file, alphasort);
    if (count > 0)
        log_line(log, LOG_WARNING, "there is no " WORK_FILE " in %s, but there is %s: rename it",
                 folder, similar[0]->d_name);
    else
        log_line(log, LOG_WARNING,
                 "there is no " WORK_FILE " in %s: it takes lines such as Factor=66362159,64,68",
                 folder);
    for (int i = 0; i < count; i++) free(similar[i]);
    free(similar);
}

void warnings_log(const char *folder, const char *ledger, const Log *log) {
    if (!has_file(folder, WORK_FILE) && !has_file(folder, "worktodo.add"))
        warn_of_no_work(folder, log);
    if (has_file(folder, "prime.ini"))
        log_line(log, LOG_WARNING,
                 "%s has AutoPrimeNet's prime.ini, but AutoPrimeNet will not forward divvy's "
                 "results, so reserved assignments may expire. The results are kept in "
                 "%s/results.json.txt and in %s (see \"Sending results in\" in the manual)",
                 folder, folder, ledger);
}
