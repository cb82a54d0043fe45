#include "protocol/completions.hpp"

#include <catch2/catch.hpp>
#include <deque>

#include "protocol/network.hpp"

namespace ucshim::simulation {
namespace {

constexpr ConnectionId connection{7};

TEST_CASE("each completion comes once and in order, as soon as its packet is acknowledged") {
    Dice dice(GENERATE(range(0, 50)));
    Completions completions;
    Completions::Queue queue;
    std::array<int, 2> cookies{};
    std::deque<std::pair<Psn, void*>> owed;
    Psn sent(UINT32_MAX - 100);
    Psn acknowledged = sent;

    for (int step = 0; step < 1000; ++step) {
        if (const std::uint32_t move = dice.below(5); move < 2) {
            sent = sent + (dice.chance(0.9) ? 1 : 2);
            owed.emplace_back(sent, &cookies[dice.chance(0.1) ? 1 : 0]);
            completions.add_to_run(queue, connection, sent, owed.back().second);
        } else if (move == 2) {
            acknowledged = acknowledged + static_cast<int>(dice.below(sent - acknowledged + 1));
            completions.complete(queue, acknowledged, UCS_OK);
        } else if (const std::optional<Completion> taken = completions.take(connection)) {
            REQUIRE((!owed.empty() && owed.front().first <= acknowledged));
            REQUIRE(taken->cookie == owed.front().second);
            owed.pop_front();
        } else {
            REQUIRE((owed.empty() || owed.front().first > acknowledged));
        }
    }
    completions.complete(queue, sent, UCS_ERR_CANCELED);
    for (; completions.take(ConnectionId::none); owed.pop_front()) {
        REQUIRE_FALSE(owed.empty());
    }
    CHECK(owed.empty());
    CHECK(completions.records() == 0);
}

TEST_CASE("a long message takes one record, and its failure reaches the user") {
    Completions completions;
    Completions::Queue queue;
    int cookie = 0;
    for (std::uint32_t psn = 1; psn <= 3; ++psn) {
        completions.add_to_run(queue, connection, Psn(psn), &cookie);
    }
    CHECK(completions.records() == 1);
    const auto take_status = [&] {
        return completions.take(connection).value_or(Completion{nullptr, UCS_INPROGRESS}).status;
    };
    completions.complete(queue, Psn(1), UCS_OK);
    CHECK_FALSE(completions.take(ConnectionId{8}));
    CHECK(take_status() == UCS_OK);
    CHECK(take_status() == UCS_INPROGRESS);
    completions.complete(queue, Psn(2), UCS_OK);
    completions.complete(queue, Psn(3), UCS_ERR_ENDPOINT_TIMEOUT);
    CHECK(take_status() == UCS_OK);
    CHECK(take_status() == UCS_ERR_ENDPOINT_TIMEOUT);
    CHECK(completions.records() == 0);
}

}  // namespace
}  // namespace ucshim::simulation
