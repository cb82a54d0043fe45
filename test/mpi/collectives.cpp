#include <algorithm>

#include "checked.hpp"

namespace checked {
namespace {

void broadcast(const Round& round, std::size_t size) {
    const Pattern pattern{round, "broadcast", count(size % round.ranks), size};
    std::vector<std::uint8_t> buffer(size);
    if (round.rank == pattern.origin) {
        pattern.write(buffer.data());
    }
    MPI_Bcast(buffer.data(), count(size), MPI_BYTE, pattern.origin, round.comm);
    pattern.verify(buffer.data());
}

void all_reduce(const Round& round, std::size_t size) {
    const auto term = [&](int rank) { return Pattern{round, "allreduce", rank, size}.bytes(); };
    std::vector<std::uint8_t> result = term(round.rank);
    MPI_Allreduce(MPI_IN_PLACE, result.data(), count(size), MPI_UINT8_T, MPI_BXOR, round.comm);
    // Taking out every other rank's term must leave rank 0's.
    for (int rank = 1; rank < round.ranks; ++rank) {
        std::ranges::transform(result, term(rank), result.begin(), std::bit_xor());
    }
    Pattern{round, "allreduce", 0, size}.verify(result.data());
}

void all_gather(const Round& round, std::size_t size) {
    const auto own = Pattern{round, "allgather", round.rank, size}.bytes();
    std::vector<std::uint8_t> all(size * round.ranks);
    MPI_Allgather(own.data(), count(size), MPI_BYTE, all.data(), count(size), MPI_BYTE, round.comm);
    for (int rank = 0; rank < round.ranks; ++rank) {
        Pattern{round, "allgather", rank, size}.verify(all.data() + size * rank);
    }
}

void all_to_all(const Round& round, std::size_t size) {
    std::vector<std::uint8_t> out(size * round.ranks);
    std::vector<std::uint8_t> in(out.size());
    for (int rank = 0; rank < round.ranks; ++rank) {
        Pattern{round, "alltoall", round.rank, size, std::size_t(rank)}.write(out.data() +
                                                                              size * rank);
    }
    MPI_Alltoall(out.data(), count(size), MPI_BYTE, in.data(), count(size), MPI_BYTE, round.comm);
    for (int rank = 0; rank < round.ranks; ++rank) {
        Pattern{round, "alltoall", rank, size, std::size_t(round.rank)}.verify(in.data() +
                                                                               size * rank);
    }
}

}  // namespace

void collectives(const Round& round) {
    for (const std::size_t wanted : {1, 1000, 20'001, 300'000}) {
        const std::size_t size = std::min(wanted, round.max_size);
        broadcast(round, size);
        all_reduce(round, size);
        all_gather(round, size);
        all_to_all(round, size);
        MPI_Barrier(round.comm);
    }
}

}  // namespace checked
