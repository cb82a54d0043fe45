#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "checked.hpp"

namespace checked {

std::vector<std::size_t> Round::sizes(std::size_t limit) const {
    limit = std::min(limit, max_size);
    std::vector<std::size_t> all{0,    1,    8,    63,     256,    1000,   1440,    1473,     2049,
                                 4096, 8193, 9000, 16'385, 65'400, 65'536, 262'147, 1'048'577};
    std::erase_if(all, [&](std::size_t size) { return size >= limit; });
    all.push_back(limit);
    return all;
}

void Pattern::write(std::uint8_t* to) const {
    // Odd, so that the words of one pattern never repeat.
    constexpr std::uint64_t step = 0x9e37'79b9'7f4a'7c15;
    std::uint64_t word = std::hash<std::string_view>()(operation);
    for (const std::size_t field : {std::size_t{round.number}, std::size_t(origin), size, index}) {
        word = (word ^ word >> 29 ^ field) * step;
    }
    std::size_t done = 0;
    for (; done + sizeof word <= size; done += sizeof word, word += step) {
        std::memcpy(to + done, &word, sizeof word);
    }
    std::copy_n(reinterpret_cast<const std::uint8_t*>(&word), size - done, to + done);
}

std::vector<std::uint8_t> Pattern::bytes() const {
    std::vector<std::uint8_t> result(size);
    write(result.data());
    return result;
}

void Pattern::verify(const std::uint8_t* received) const {
    const std::vector<std::uint8_t> expected = bytes();
    if (std::equal(expected.begin(), expected.end(), received)) {
        return;
    }
    const auto [wanted, got] = std::mismatch(expected.begin(), expected.end(), received);
    std::fprintf(stderr,
                 "rank %d, round %u: byte %td of %zu from rank %d (message %zu) is %#x, not %#x\n",
                 round.rank, round.number, got - received, size, origin, index, *got, *wanted);
    require(false, operation);
}

void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "checked: FAILED: %s\n", what);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

}  // namespace checked
