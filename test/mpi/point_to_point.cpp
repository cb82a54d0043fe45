#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <thread>

#include "checked.hpp"

namespace checked {
namespace {

using Buffer = std::vector<std::uint8_t>;

constexpr std::uint8_t guard_byte = 0xa5;

/// Receives into a longer buffer, to show that the length is right and nothing lands past it.
void receive(const Pattern& expected, int source, int tag) {
    Buffer buffer(expected.size + 1, guard_byte);
    MPI_Status status;
    MPI_Recv(buffer.data(), count(buffer.size()), MPI_BYTE, source, tag, expected.round.comm,
             &status);
    int received = 0;
    MPI_Get_count(&status, MPI_BYTE, &received);
    require(received == count(expected.size) && buffer.back() == guard_byte, "message length");
    expected.verify(buffer.data());
}

/// Around the ring. Even ranks send first, so synchronous sends cannot deadlock.
void blocking(const Round& round, const char* name, decltype(MPI_Send) send, std::size_t size) {
    for (const int turn : {0, 1}) {
        if (round.rank % 2 == turn) {
            const Buffer message = Pattern{round, name, round.rank, size}.bytes();
            send(message.data(), count(size), MPI_BYTE, round.next(), 0, round.comm);
        } else {
            receive({round, name, round.previous(), size}, round.previous(), 0);
        }
    }
}

/// A window of sends to the next rank, which lasts until they are complete.
class Sends {
public:
    Sends(const Round& round, const char* name, const std::vector<std::size_t>& sizes, int tag) {
        for (const std::size_t size : sizes) {
            const Pattern pattern{round, name, round.rank, size, messages_.size()};
            MPI_Isend(messages_.emplace_back(pattern.bytes()).data(), count(size), MPI_BYTE,
                      round.next(), tag, round.comm, &requests_.emplace_back());
        }
    }
    ~Sends() { MPI_Waitall(count(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE); }

private:
    std::vector<Buffer> messages_;
    std::vector<MPI_Request> requests_;
};

/// All under one tag, so each must land in the buffer posted in its place.
void non_blocking(const Round& round, const std::vector<std::size_t>& sizes) {
    std::vector<Buffer> buffers;
    std::vector<MPI_Request> requests;
    for (const std::size_t size : sizes) {
        MPI_Irecv(buffers.emplace_back(size).data(), count(size), MPI_BYTE, round.previous(), 1,
                  round.comm, &requests.emplace_back());
    }
    const Sends sends(round, "non-blocking", sizes, 1);
    MPI_Waitall(count(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        Pattern{round, "non-blocking", round.previous(), sizes[index], index}.verify(
            buffers[index].data());
    }
}

/// The marker is sent last and received first, so everything before it has had to wait.
void unexpected(const Round& round, const std::vector<std::size_t>& sizes) {
#if MPICH_NUMVERSION >= 50000000
    // MPICH 5.0.2 hangs when a wildcard meets a message that is already here, on stock UCX too.
    const int source = round.previous();
#else
    const int source = MPI_ANY_SOURCE;
#endif
    const Sends sends(round, "unexpected", sizes, 2);
    const Sends marker(round, "marker", {1}, 3);
    receive({round, "marker", round.previous(), 1}, round.previous(), 3);
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        receive({round, "unexpected", round.previous(), sizes[index], index}, source, 2);
    }
}

/// New pages at an old address: an HCA that still had the old ones pinned would send those.
void remapped(const Round& round) {
    const std::size_t size = std::clamp<std::size_t>(round.max_size, 1, 100'000);
    void* pages = nullptr;
    for (std::size_t index = 0; index < 3; ++index) {
        pages = mmap(pages, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(pages != MAP_FAILED, "memory can be mapped");
        Pattern{round, "remapped", round.rank, size, index}.write(
            static_cast<std::uint8_t*>(pages));
        MPI_Request request{};
        MPI_Isend(pages, count(size), MPI_BYTE, round.next(), 4, round.comm, &request);
        receive({round, "remapped", round.previous(), size, index}, round.previous(), 4);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        munmap(pages, size);
    }
}

/// Many small messages of varied size, which share datagrams.
std::vector<std::size_t> burst(const Round& round) {
    std::vector<std::size_t> sizes(300);
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        sizes[index] = std::min(index * 37 % 200, round.max_size);
    }
    return sizes;
}

}  // namespace

void point_to_point(const Round& round) {
    for (const std::size_t size : round.sizes()) {
        blocking(round, "blocking", MPI_Send, size);
    }
    for (const std::size_t size : round.sizes(65'536)) {
        blocking(round, "synchronous", MPI_Ssend, size);
    }
    for (const std::vector<std::size_t>& sizes : {round.sizes(), burst(round)}) {
        non_blocking(round, sizes);
        unexpected(round, sizes);
    }
    remapped(round);
}

void threads(const Round& round) {
    std::array<Round, 3> rounds;
    for (unsigned index = 0; index < rounds.size(); ++index) {
        rounds[index] = round;
        rounds[index].number = round.number * rounds.size() + index;
        MPI_Comm_dup(round.comm, &rounds[index].comm);
    }
    {
        std::array<std::jthread, rounds.size()> workers;
        for (std::size_t index = 0; index < rounds.size(); ++index) {
            workers[index] = std::jthread([&own = rounds[index]] {
                non_blocking(own, burst(own));
                non_blocking(own, own.sizes(300'000));
                unexpected(own, own.sizes(300'000));
            });
        }
    }
    for (Round& own : rounds) {
        MPI_Comm_free(&own.comm);
    }
}

}  // namespace checked
