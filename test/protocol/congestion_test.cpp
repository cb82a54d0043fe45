// Sharing a bottleneck, in virtual time.

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

/// Senders that keep a stream each going to one receiver.
struct Bottleneck : Story {
    static constexpr std::uint32_t size = 1400;

    Bottleneck(std::size_t count, const Conditions& conditions) : Story(Format::wide) {
        hardware.receive_capacity = 208 << 10;  // What Linux gives by default.
        sink = &start(1);
        network.conditions = conditions;
        for (Port port = 2; senders.size() < count; ++port) {
            Process& sender = start(port);
            senders.emplace_back(&sender, &sender.connect_to(*sink));
            network.run_for(conditions.delay / 4);
        }
        network.run_for(10 * conditions.delay);
    }

    struct Outcome {
        /// Of the link's rate, with headers.
        double utilisation;
        /// Of the packets.
        double dropped;
        double retransmitted;
        /// Jain's index: 1 for equal shares.
        double fairness;
    };

    Outcome stream_for(Duration duration) {
        const std::uint64_t dropped_before = network.packets_dropped;
        std::vector<double> messages;
        double retransmits = 0;
        for (const auto& [sender, stream] : senders) {
            messages.push_back(-double(stream->delivered));
            retransmits -= double(sender->engine().counters().retransmits);
        }
        for (int step = 0; step < 200; ++step) {
            for (const auto& [sender, stream] : senders) {
                const double most =
                    in_seconds(duration / 200) * network.conditions.bytes_per_second / size;
                while (double(stream->sizes.size() - stream->accepted) <=
                       3 * most / double(senders.size())) {
                    sender->send(*stream, size);
                }
            }
            network.run_for(duration / 200);
        }
        double sum = 0;
        double squares = 0;
        for (std::size_t index = 0; index < senders.size(); ++index) {
            const double count = messages[index] + senders[index].second->delivered;
            sum += count;
            squares += count * count;
            retransmits += double(senders[index].first->engine().counters().retransmits);
        }
        const auto dropped = double(network.packets_dropped - dropped_before);
        return {sum * 1440 / in_seconds(duration) / network.conditions.bytes_per_second,
                dropped / (dropped + sum), retransmits / sum,
                sum * sum / squares / double(senders.size())};
    }

    Outcome settle_and_stream_for(Duration duration) {
        stream_for(duration);
        const Outcome outcome = stream_for(duration);
        UNSCOPED_INFO(fmt::format(
            "utilisation {:.3f}, dropped {:.4f}, retransmitted {:.4f}, fairness {:.2f}",
            outcome.utilisation, outcome.dropped, outcome.retransmitted, outcome.fairness));
        return outcome;
    }

    Process* sink;
    std::vector<std::pair<Process*, Stream*>> senders;
};

constexpr double megabits = 1e6 / 8;

TEST_CASE("many senders fill a shallow queue's link evenly, and lose little", "[congestion]") {
    const std::size_t count = GENERATE(1, 4, 16, 32);
    CAPTURE(count);
    Bottleneck story(count,
                     {.delay = 25us, .bytes_per_second = 100 * megabits, .queue_time = 2600us});
    const auto outcome = story.settle_and_stream_for(1s);
    CHECK(outcome.utilisation > 0.95);
    CHECK(outcome.dropped < 0.08);
    CHECK(outcome.fairness > 0.5);
}

TEST_CASE("with ECN nothing is dropped", "[congestion]") {
    const std::size_t count = GENERATE(1, 8, 32);
    CAPTURE(count);
    Bottleneck story(count, {.delay = 25us,
                             .bytes_per_second = 100 * megabits,
                             .queue_time = 20ms,
                             .mark_time = 2400us});
    const auto outcome = story.settle_and_stream_for(1s);
    CHECK(outcome.utilisation > 0.95);
    CHECK(outcome.dropped == 0);
    CHECK(outcome.fairness > 0.5);
}

TEST_CASE("1,000 senders share 100 Gbit/s", "[congestion]") {
    const bool has_ecn = GENERATE(false, true);
    CAPTURE(has_ecn);
    Bottleneck story(1000, {.delay = 5us,
                            .bytes_per_second = 100'000 * megabits,
                            .queue_time = 100us,
                            .mark_time = has_ecn ? Duration(20us) : 1h});
    const auto outcome = story.settle_and_stream_for(8ms);
    CHECK(outcome.utilisation > 0.85);
    CHECK(outcome.dropped < (has_ecn ? 0.001 : 0.1));
    CHECK(outcome.fairness > 0.3);
}

TEST_CASE("a long link fills, though the socket buffer is far smaller than it", "[congestion]") {
    Bottleneck story(1, {.delay = 10ms, .bytes_per_second = 500 * megabits, .queue_time = 60ms});
    const auto outcome = story.settle_and_stream_for(600ms);
    CHECK(outcome.utilisation > 0.95);
    CHECK(outcome.retransmitted == 0);
}

TEST_CASE("a receiver that pauses on a long link does not reduce the congestion window",
          "[congestion]") {
    Bottleneck story(1, {.delay = 10ms, .bytes_per_second = 500 * megabits, .queue_time = 60ms});
    story.stream_for(400ms);
    story.sink->set_state(State::stopped);
    story.stream_for(10ms);
    story.sink->set_state(State::polling);
    const auto outcome = story.stream_for(400ms);
    CHECK(outcome.retransmitted > 0);
    CHECK(outcome.utilisation > 0.9);
}

TEST_CASE("reordering is learnt, and its false reductions are undone", "[congestion]") {
    const Duration jitter = GENERATE(Duration(100us), Duration(1ms));
    CAPTURE(jitter.count());
    Bottleneck story(
        1,
        {.delay = 25us, .jitter = jitter, .bytes_per_second = 300 * megabits, .queue_time = 27ms});
    const auto outcome = story.settle_and_stream_for(100ms);
    CHECK(outcome.utilisation > 0.95);
    CHECK(outcome.retransmitted < 0.001);
}

TEST_CASE("a long local queue holds back bulk, but starves no one", "[congestion]") {
    Bottleneck story(
        1, {.loss = 0.01, .delay = 2ms, .bytes_per_second = 100 * megabits, .queue_time = 20ms});
    const double unhindered = story.settle_and_stream_for(400ms).utilisation;
    story.senders[0].first->link().queued_by_others = 1 << 20;
    const double hindered = story.settle_and_stream_for(400ms).utilisation;
    CHECK(hindered > 0.05 * unhindered);
    CHECK(hindered < 0.9 * unhindered);
}

TEST_CASE("random loss is not taken for a queue", "[congestion]") {
    Bottleneck story(1, {.loss = 0.1, .delay = 25us, .bytes_per_second = 300 * megabits});
    CHECK(story.settle_and_stream_for(200ms).utilisation > 0.6);
}

}  // namespace
}  // namespace ucshim::simulation
