#include "lab/port.hpp"

#include <catch2/catch.hpp>
#include <vector>

namespace ucshim::lab {
namespace {

using namespace std::chrono_literals;

constexpr Time start{1h};
/// At this rate, a byte takes a microsecond.
constexpr double byte_per_microsecond = 8e6;

/// In microseconds from `start`, or -1 if the packet is lost.
long arrival(Port& port, Duration sent, const PacketInfo& packet = {1000}) {
    const auto delivery = port.offer(start + sent, packet);
    return delivery ? (delivery->time - start) / 1us : -1;
}

std::vector<long> burst(Port& port, std::size_t count, Duration sent = {},
                        const PacketInfo& packet = {1000}) {
    std::vector<long> arrivals(count);
    std::ranges::generate(arrivals, [&] { return arrival(port, sent, packet); });
    return arrivals;
}

TEST_CASE("a port with no limits forwards everything at once") {
    Port port({});
    CHECK(burst(port, 1000) == std::vector<long>(1000, 0));
}

TEST_CASE("packets leave at the rate, and then take the delay") {
    Port port({.bits_per_second = byte_per_microsecond, .delay = 25us});
    CHECK(burst(port, 3) == std::vector<long>{1025, 2025, 3025});
    CHECK(port.queued_bytes(start + 500us) == Approx(2500));

    SECTION("an idle port saves up no credit") {
        CHECK(burst(port, 2, 10ms) == std::vector<long>{11'025, 12'025});
    }
}

TEST_CASE("the rate is exact for packets that take a fraction of a nanosecond more") {
    Port port({.bits_per_second = 100e9});
    CHECK(burst(port, 100'000, {}, {64}).back() == 512);
}

TEST_CASE("a full queue drops the newcomer, until it has drained enough") {
    Port port({.bits_per_second = byte_per_microsecond, .queue_bytes = 2500});
    CHECK(burst(port, 3) == std::vector<long>{1000, 2000, -1});
    CHECK(arrival(port, {}, {500}) == 2500);
    CHECK(arrival(port, 999us) == -1);
    CHECK(arrival(port, 1001us) == 3500);
    CHECK(port.counters().offered == 6);
    CHECK(port.counters().dropped == 2);
}

TEST_CASE("from the threshold on, only ECN-capable packets are marked") {
    Port port({.bits_per_second = byte_per_microsecond, .mark_bytes = 2000});
    const auto is_marked = [&](Duration sent, bool is_ecn_capable) {
        return port.offer(start + sent, {1000, 0, is_ecn_capable}).value().is_marked;
    };
    CHECK(!is_marked({}, true));
    CHECK(!is_marked({}, true));
    CHECK(is_marked({}, true));
    CHECK(!is_marked({}, false));
    CHECK(!is_marked(3ms, true));
    CHECK(port.counters().marked == 1);
}

TEST_CASE("each flow has a cap and a queue of its own") {
    Port port({.flow_bits_per_second = byte_per_microsecond, .queue_bytes = 2000});
    for (const std::uint64_t flow : {1, 2}) {
        CHECK(burst(port, 3, {}, {1000, flow}) == std::vector<long>{1000, 2000, -1});
    }
}

TEST_CASE("capped flows still share the port's rate") {
    Port port({.bits_per_second = 2 * byte_per_microsecond,
               .flow_bits_per_second = byte_per_microsecond});
    CHECK(arrival(port, {}, {1000, 1}) == 1500);
    CHECK(arrival(port, {}, {1000, 2}) == 2000);
    CHECK(arrival(port, {}, {1000, 3}) == 2500);
}

TEST_CASE("every nth packet is late, and holds up no other") {
    Port port({.bits_per_second = byte_per_microsecond, .reorder_every = 2, .reorder_delay = 5ms});
    CHECK(burst(port, 4) == std::vector<long>{1000, 7000, 3000, 9000});
}

TEST_CASE("jitter spreads arrivals over its range") {
    Port port({.delay = 50us, .jitter = 100us});
    const auto [first, last] = std::ranges::minmax(burst(port, 5000));
    CHECK(first == 50);
    CHECK(last == 149);
}

TEST_CASE("random loss has its probability, and follows from the seed") {
    const auto fates = [](std::uint64_t seed) {
        Port port({.loss = 0.1}, seed);
        auto arrivals = burst(port, 20'000);
        CHECK(port.counters().lost == static_cast<std::size_t>(std::ranges::count(arrivals, -1)));
        CHECK(port.counters().lost == Approx(2000).margin(200));
        return arrivals;
    };
    CHECK((fates(1) == fates(1)));
    CHECK((fates(1) != fates(2)));
}

}  // namespace
}  // namespace ucshim::lab
