// How bursts are cut on the wide format, where only datagrams of one size share a send.

#include "protocol/story.hpp"

namespace ucshim::simulation {
namespace {

/// A connection whose window is open. It keeps each datagram of data.
struct Bursting : Story {
    explicit Bursting(std::uint32_t max_datagram)
        : Story(Format::wide), a(start_first(max_datagram)) {
        a.send_many(stream, 2000, 1400);
        REQUIRE(ends(a.flush(stream)) == UCS_OK);
        network.run_for(20ms);
        a.send(stream, 8);  // The burst begins with the next.
        network.filter = [this](const Packet& packet) {
            if (is_data(packet)) {
                datagrams.push_back(packet);
            }
            return true;
        };
    }

    Process& start_first(std::uint32_t max_datagram) {
        hardware.max_datagram = max_datagram;
        return start(1);
    }

    /// How many segmented sends they take, by the kernel's rule.
    std::size_t sends() const {
        std::size_t count = 0;
        std::size_t segment = 0;
        std::size_t total = 0;
        for (const Packet& datagram : datagrams) {
            const std::size_t size = datagram.bytes.size();
            if (size > segment || total % segment != 0 || total + size > max_gso_size) {
                ++count;
                segment = size;
                total = 0;
            }
            total += size;
        }
        return count;
    }

    Process& a;
    Process& b = start(2);
    Stream& stream = connect(a, b);
    std::vector<Packet> datagrams;
};

struct Ethernet : Bursting {
    Ethernet() : Bursting(1472) {}
};

TEST_CASE_METHOD(Ethernet, "a burst of mixed sizes leaves in one send") {
    for (const std::uint32_t size : {900U, 8U, 1501U, 20'000U, 700U, 5003U, 12'001U, 333U}) {
        a.send(stream, size, size > 10'000 ? Method::zero_copy : Method::copy);
    }
    REQUIRE(completes(stream));
    CHECK(sends() == 1);
}

TEST_CASE("messages that just miss filling a send do not take one more each") {
    const std::uint32_t max_datagram = GENERATE(1472U, 8972U, 65'507U);
    const auto [size, sends] =
        GENERATE(table<std::uint32_t, std::size_t>({{32'800, 9}, {65'560, 17}, {131'100, 31}}));
    CAPTURE(max_datagram, size);
    Bursting story(max_datagram);
    constexpr int count = 12;
    for (int index = 0; index < count; ++index) {
        // As UCP splits a message.
        for (std::uint32_t left = size, part = 0; left != 0; left -= part) {
            part = std::min(left, story.a.max_message());
            story.a.send(story.stream, part, part > 10'000 ? Method::zero_copy : Method::copy);
        }
    }
    REQUIRE(story.completes(story.stream));
    CHECK(story.sends() <= sends);  // One by one, they would take 12, 24 and 36.
    CHECK(story.a.engine().counters().retransmits == 0);
}

TEST_CASE("a gap of any size is filled or padded, unless it has no room for a length prefix") {
    const std::uint32_t gap = GENERATE(range(0U, 80U));
    CAPTURE(gap);
    Ethernet story;
    const std::uint32_t fragment = 1472 - header_size(Format::wide, Kind::fragment);
    story.a.send(story.stream, 3 * fragment - gap, Method::zero_copy);
    story.a.send(story.stream, 5000, Method::zero_copy);
    REQUIRE(story.completes(story.stream));
    CHECK(story.sends() == (gap == 0 || gap >= sizeof(LengthPrefix) ? 1 : 2));
}

TEST_CASE("packets of more slices than a datagram takes go on in the next") {
    Bursting story(65'507);
    for (int count = 0; count < 12; ++count) {
        story.a.send(story.stream, 100, Method::zero_copy);
    }
    REQUIRE(story.completes(story.stream));
    CHECK(headers_of(Format::wide, story.datagrams.at(0)).size() == 4);
}

TEST_CASE("a message is completed where its first part came, if it fits there") {
    const std::size_t capacity = GENERATE(149, 150);
    const bool has_free_tail = GENERATE(false, true);
    const BufferRef buffer = Buffer::on_heap(capacity);
    const Payload first{buffer, buffer->bytes().subspan(50, 60), false, has_free_tail};
    Reassembler assembly;
    CHECK(assembly.start_in_place(first, 100) == (has_free_tail && capacity == 150));
}

TEST_CASE("a long message that was cut to fill a send is not copied as a whole") {
    Bursting story(65'507);
    story.b.set_state(State::stopped);
    // All but the first datagram, since GRO would put what follows it in the same buffer.
    story.hold(10, [&](const Packet& packet) {
        return story.header_of(packet).content.kind != Kind::message;
    });
    story.a.send(story.stream, 100);
    story.a.send(story.stream, story.a.max_message(), Method::zero_copy);
    story.network.run_for(20us);
    Engine& receiver = story.b.engine();
    receiver.receive(Caller::application);
    story.network.inject(story.held.at(0));
    story.network.run_for(1us);
    receiver.receive(Caller::application);
    std::vector<Delivery> deliveries;
    receiver.deliveries().take_all(deliveries);
    REQUIRE(deliveries.size() == 3);
    CHECK(deliveries[2].payload.bytes.size() == story.a.max_message());
    CHECK(deliveries[2].payload.buffer == deliveries[1].payload.buffer);
}

TEST_CASE("each packet of a lost datagram is sent again") {
    Bursting story(65'507);
    story.hold_data(1);
    for (int count = 0; count < 3; ++count) {
        story.a.send(story.stream, 18'000, Method::zero_copy);
    }
    REQUIRE(story.completes(story.stream));
    CHECK(headers_of(Format::wide, story.held.at(0)).size() == 3);
    CHECK(story.a.engine().counters().retransmits == 3);
}

TEST_CASE_METHOD(Ethernet, "a length prefix that claims more than its datagram has is dropped") {
    hold_data(1);
    a.send(stream, 100);
    network.run_for(1us);
    const std::vector<std::byte> packet = held.at(0).bytes;
    const auto behind = [&](LengthPrefix prefix) {
        Packet datagram{a.port(), b.port(), std::vector<std::byte>(sizeof prefix + packet.size())};
        append(append(datagram.bytes.data(), bytes_of(prefix)), packet);
        return datagram;
    };
    a.set_state(State::stopped);
    CHECK(ignores(b, behind(LengthPrefix(packet.size() + 1))));
    network.inject(behind(LengthPrefix(packet.size())));
    CHECK(completes(stream));
}

TEST_CASE_METHOD(Ethernet, "a last fragment may end in padding") {
    network.filter = [this](const Packet& packet) {
        const bool is_short = is_data(packet) && packet.bytes.size() < hardware.max_datagram;
        if (is_short) {
            Packet padded = packet;
            padded.bytes.resize(packet.bytes.size() + 40);
            network.inject(std::move(padded), 50us);
        }
        return !is_short;
    };
    a.send(stream, 2000, Method::zero_copy);
    CHECK(completes(stream));
}

TEST_CASE_METHOD(Ethernet, "a flush of a long bundle waits for its last fragment") {
    a.send_many(stream, 10, 1000);
    int fragments = 0;
    network.filter = [&](const Packet& packet) {
        return packet.bytes.size() < 100 || ++fragments < 3;
    };
    const Process::Request& flush = a.flush(stream);
    CHECK(ends(flush, 10ms) == UCS_INPROGRESS);
    network.filter = [](const Packet&) { return true; };
    CHECK(ends(flush) == UCS_OK);
    CHECK(stream.is_complete());
}

}  // namespace
}  // namespace ucshim::simulation
