/* Rank 0 stops rank 1, and waits for it to take a message. The job must end, with an error. */

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int is_stopped(int pid) {
    char path[32];
    char state = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE* file = fopen(path, "r");
    const int fields = fscanf(file, "%*d %*s %c", &state);
    fclose(file);
    return fields == 1 && state == 'T';
}

int main(void) {
    int rank = 0;
    int pid = getpid();
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Bcast(&pid, 1, MPI_INT, 1, MPI_COMM_WORLD);
    if (rank == 0) {
        kill(pid, SIGSTOP);
        while (!is_stopped(pid)) {
            usleep(1000);
        }
        MPI_Ssend(&pid, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
    pause();
}
