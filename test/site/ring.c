/* Passes a mebibyte around the ranks, and prints the variable MINE as each rank sees it. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { size = 1 << 20 };

static char sent[size];
static char received[size];

int main(int argc, char** argv) {
    int rank = 0;
    int ranks = 0;
    setenv("UCSHIM_STATS", "y", 1); /* Here, so that the launch line needs nothing of ours. */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    const int before = (rank + ranks - 1) % ranks;
    memset(sent, rank + 1, size);
    MPI_Sendrecv(sent, size, MPI_CHAR, (rank + 1) % ranks, 0, received, size, MPI_CHAR, before, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    memset(sent, before + 1, size);
    const int is_right = memcmp(sent, received, size) == 0;

    char host[MPI_MAX_PROCESSOR_NAME];
    int length = 0;
    MPI_Get_processor_name(host, &length);
    printf("ring: %s MINE=%s\n", host, getenv("MINE") ?: "");
    fflush(stdout);
    MPI_Finalize();
    return is_right ? 0 : 1;
}
