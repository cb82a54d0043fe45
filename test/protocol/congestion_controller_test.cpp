// CongestionController, and the Pacer and the ProbeFloor that go by it.

#include "protocol/fixture.hpp"

namespace ucshim::simulation {
namespace {

constexpr std::uint32_t mss = 1000;
using Signal = CongestionController::Signal;

RttEstimator rtt_of(Duration least, Duration usual) {
    RttEstimator rtt;
    rtt.add_sample(least);
    for (int count = 0; count < 200; ++count) {
        rtt.add_sample(usual);
    }
    return rtt;
}

TEST_CASE("CUBIC regains its last window after K, and then probes beyond it") {
    const RttEstimator rtt = rtt_of(100ms, 100ms);
    CongestionController cubic({1000 * mss}, mss);
    cubic.on_congestion(Signal::loss, rtt);
    CHECK(cubic.cwnd() == Approx(700 * mss).margin(1));
    Time now{1h};
    const auto run = [&](int rtts) {
        for (int quarter = 0; quarter < 4 * rtts; ++quarter) {
            cubic.on_acked(cubic.cwnd() / 4, mss, rtt, now += 25ms);
        }
        return cubic.cwnd() / double{mss};
    };
    // K is the cube root of 300 / 0.4, or 9.1 s, and W(t) = 0.4 (t - K)³ + 1000.
    CHECK(run(45) == Approx(961).margin(5));
    CHECK(run(46) == Approx(1000).margin(2));
    CHECK(run(50) == Approx(1050).margin(5));
}

TEST_CASE("the window grows more slowly as the queue nears the length at which it overflowed") {
    const auto [full, usual, share] =
        GENERATE(table<Duration, Duration, double>({{2100us, 500us, 1},
                                                    {2100us, 1300us, 7.0 / 12},
                                                    {2100us, 2ms, 1.0 / 6},
                                                    {300us, 300us, 1}}));
    CongestionController cubic({100 * mss}, mss);
    cubic.on_congestion(Signal::loss, rtt_of(100us, full));
    const std::uint32_t before = cubic.cwnd();
    cubic.on_acked(before, mss, rtt_of(100us, usual), Time{1h});
    CHECK(cubic.cwnd() - before == Approx(0.53 * mss * share).margin(5));
}

TEST_CASE("the window falls below four packets only for a queue or a mark") {
    const auto [signal, usual, falls] = GENERATE(table<Signal, Duration, bool>(
        {{Signal::loss, 100us, false}, {Signal::loss, 2ms, true}, {Signal::ecn, 100us, true}}));
    const RttEstimator rtt = rtt_of(100us, usual);
    CongestionController cubic({10 * mss}, mss);
    for (int count = 0; count < 50; ++count) {
        cubic.on_congestion(signal, rtt);
    }
    CHECK(cubic.cwnd() == (falls ? mss / 64 : 4 * mss));
    cubic.undo({10 * mss});
    CHECK((cubic.cwnd() == 10 * mss && cubic.in_slow_start()));
}

TEST_CASE("the pacer is off on a short path, but spaces the packets of a tiny window there") {
    const RttEstimator rtt = rtt_of(10us, 10us);
    Pacer pacer;
    pacer.update({{100 * mss}, mss}, rtt, mss);
    CHECK_FALSE(pacer.is_on());

    pacer.update({{mss / 10, mss}, mss}, rtt, mss);
    const Time start{1h};
    Time now = start;
    for (int count = 0; count < 1000; ++count) {
        REQUIRE(pacer.budget(now) > 0);
        pacer.on_sent(mss);
        REQUIRE(pacer.budget(now) <= 0);
        now = pacer.next_burst();
    }
    // Ten RTTs a packet, less the gain of 1.25.
    CHECK(in_seconds(now - start) == Approx(1000 * 80e-6).epsilon(0.01));
}

TEST_CASE("the probe floor rises with probes, up to its limit, and falls with ACKs or a loss") {
    ProbeFloor floor(100ms);
    for (int count = 0; count < 7; ++count) {
        floor.on_probe();
    }
    CHECK(floor.get() == ProbeFloor::least);
    for (int count = 0; count < 1000; ++count) {
        floor.on_probe();
    }
    CHECK(floor.get() == 100ms);
    if (GENERATE(true, false)) {
        floor.reset();
    } else {
        for (int count = 0; count < 12 * 1024; ++count) {
            floor.on_ack();
        }
    }
    CHECK(floor.get() == ProbeFloor::least);
}

}  // namespace
}  // namespace ucshim::simulation
