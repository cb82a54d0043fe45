#include <algorithm>

#include "checked.hpp"

namespace checked {
namespace {

/// Memory that every rank may reach.
template <class T>
struct Window {
    Window(const Round& round, std::size_t size) : memory(std::max<std::size_t>(size, 1)) {
        MPI_Win_create(memory.data(), static_cast<MPI_Aint>(memory.size() * sizeof(T)), sizeof(T),
                       MPI_INFO_NULL, round.comm, &handle);
    }
    Window(const Window&) = delete;
    ~Window() { MPI_Win_free(&handle); }

    std::vector<T> memory;
    MPI_Win handle = MPI_WIN_NULL;
};

/// Puts to the next rank between fences, then gets the same bytes back under a lock.
void put_and_get(const Round& round, Window<std::uint8_t>& window, std::size_t size) {
    const Pattern own{round, "put and get", round.rank, size};
    const std::vector<std::uint8_t> sent = own.bytes();
    const int length = count(size);
    MPI_Win_fence(0, window.handle);
    MPI_Put(sent.data(), length, MPI_BYTE, round.next(), 0, length, MPI_BYTE, window.handle);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window.handle);
    Pattern{round, own.operation, round.previous(), size}.verify(window.memory.data());

    std::vector<std::uint8_t> fetched(size);
    MPI_Win_lock(MPI_LOCK_SHARED, round.next(), 0, window.handle);
    MPI_Get(fetched.data(), length, MPI_BYTE, round.next(), 0, length, MPI_BYTE, window.handle);
    MPI_Win_unlock(round.next(), window.handle);
    own.verify(fetched.data());
    MPI_Barrier(round.comm);
}

/// Every rank draws tickets from rank 0. One that was lost or drawn twice changes their sum.
void fetch_and_add(const Round& round) {
    constexpr std::int64_t draws = 5;
    constexpr std::int64_t one = 1;
    const Window<std::int64_t> counter(round, 1);
    std::int64_t sum = 0;
    MPI_Win_lock_all(0, counter.handle);
    for (std::int64_t draw = 0; draw < draws; ++draw) {
        std::int64_t ticket = 0;
        MPI_Fetch_and_op(&one, &ticket, MPI_INT64_T, 0, 0, MPI_SUM, counter.handle);
        MPI_Win_flush(0, counter.handle);
        sum += ticket;
    }
    MPI_Win_unlock_all(counter.handle);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT64_T, MPI_SUM, round.comm);
    const std::int64_t tickets = draws * round.ranks;
    require(sum == tickets * (tickets - 1) / 2, "fetch and add");
}

void accumulate(const Round& round) {
    constexpr int length = 16;
    const Window<std::int64_t> totals(round, length);
    const std::vector<std::int64_t> terms(length, round.rank + 1);
    MPI_Win_fence(0, totals.handle);
    MPI_Accumulate(terms.data(), length, MPI_INT64_T, 0, 0, length, MPI_INT64_T, MPI_SUM,
                   totals.handle);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, totals.handle);
    const std::int64_t total = round.rank == 0 ? round.ranks * (round.ranks + 1) / 2 : 0;
    require(std::ranges::count(totals.memory, total) == length, "accumulate");
}

}  // namespace

void largest_put_and_get(const Round& round) {
    Window<std::uint8_t> window(round, round.max_size);
    put_and_get(round, window, round.max_size);
}

void one_sided(const Round& round) {
    const std::size_t largest = std::min<std::size_t>(round.max_size, 1 << 20);
    Window<std::uint8_t> window(round, largest);
    for (const std::size_t size : {1, 1473, 70'001, 1 << 20}) {
        put_and_get(round, window, std::min(size, largest));
    }
    fetch_and_add(round);
    accumulate(round);
}

}  // namespace checked
