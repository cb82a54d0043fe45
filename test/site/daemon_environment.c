/* A SPANK plugin that writes slurmstepd's own environment to a file, its first argument. /proc does
 * not show it, because the daemon reuses that memory for its title. */

#include <stdio.h>
#include <string.h>

extern char** environ;

const char plugin_name[] = "daemon_environment";
const char plugin_type[] = "spank";
const unsigned plugin_version = SLURM_VERSION;

int slurm_spank_task_post_fork(void* step, int argc, char** argv) {
    (void)step;
    FILE* file = argc == 1 ? fopen(argv[0], "w") : NULL;
    if (file == NULL) {
        return -1;
    }
    for (char** entry = environ; *entry != NULL; ++entry) {
        fwrite(*entry, 1, strlen(*entry) + 1, file);
    }
    return fclose(file);
}
