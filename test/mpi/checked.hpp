#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <vector>

/// An MPI program that checks every byte that it receives. MPI's default error handler ends the
/// job on any failed call, so results are not examined.
namespace checked {

/// What a part of the test runs on.
struct Round {
    MPI_Comm comm;
    int rank;
    int ranks;
    /// Keeps one round's bytes from passing as another's.
    unsigned number;
    std::size_t max_size;

    int next() const { return (rank + 1) % ranks; }
    int previous() const { return (rank + ranks - 1) % ranks; }
    /// Sizes from 0 to `max_size` or `limit`, with those around common thresholds.
    std::vector<std::size_t> sizes(std::size_t limit = SIZE_MAX) const;
};

/// Bytes that depend on their position and on every field here.
struct Pattern {
    const Round& round;
    const char* operation;
    int origin;
    std::size_t size;
    std::size_t index = 0;

    void write(std::uint8_t* to) const;
    /// Ends the job, naming the first wrong byte.
    void verify(const std::uint8_t* received) const;
    std::vector<std::uint8_t> bytes() const;
};

/// Ends the job unless `holds`.
void require(bool holds, const char* what);

inline int count(std::size_t size) {
    return static_cast<int>(size);
}

void point_to_point(const Round&);
void collectives(const Round&);
void one_sided(const Round&);
void largest_put_and_get(const Round&);
void threads(const Round&);

}  // namespace checked
