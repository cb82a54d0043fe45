// udp's TCP streams.

#include <sys/resource.h>

#include <numeric>

#include "udp_fixture.hpp"

namespace ucshim::wire::udp_fixture {
namespace {

using Connect = protocol::Path::Connect;

struct TwoWires {
    /// Polls both until `is_done`.
    void poll_until(const std::function<bool()>& is_done) const {
        for (int round = 0; !is_done(); ++round) {
            REQUIRE(round < patience_ms);
            for (Wire* const wire : {from.get(), to.get()}) {
                std::array<protocol::Arrival, 4> arrivals;
                if (wire != nullptr) {
                    wire->arm();
                    REQUIRE(wire->receive(arrivals) == 0);
                }
            }
            usleep(1000);
        }
    }
    std::unique_ptr<protocol::Path> connect(protocol::Token with = token) const {
        std::unique_ptr<protocol::Path> way = std::move(from->candidates(address, with).back());
        host.inside([&] { way->connect(true); });
        return way;
    }
    std::unique_ptr<protocol::ByteStream> open_bulk(protocol::Token with = token) const {
        return host.inside([&] { return from->open_stream(*path(*from, *to), address, with); });
    }

    const NetworkNamespace host;
    const std::unique_ptr<Wire> from = open(host, "lo");
    std::unique_ptr<Wire> to = open(host, "lo");
    const protocol::Address address = to->address();
};

TEST_CASE_METHOD(TwoWires, "a stream carries datagrams whole, both ways") {
    const auto way = connect();
    Sizes growing(40);
    std::iota(growing.begin(), growing.end(), 1);
    for (const Sizes& sizes : {Sizes{1}, Sizes{65'000, 65'000}, Sizes(200, 900), growing,
                               Sizes{8, 30'000, 3000, 8, 65'000, 2049, 2048}}) {
        CHECK(carries(*from, *way, *to, sizes));
    }
    REQUIRE(Burst(*way, {8}).send(*from));
    const auto back = to->path_back(Received(*to, 1).arrivals.at(0).origin, from->address());
    CHECK(back->is_stream);
    CHECK(carries(*to, *back, *from, {100, 100, 3}));
    CHECK(from->drops() + to->drops() == 0);
}

TEST_CASE_METHOD(TwoWires, "a stream beside a path keeps what its socket has no room for") {
    const auto way =
        host.inside([&] { return from->stream_beside(*path(*from, *to), address, token); });
    const Burst burst(*way, Sizes(200, 60'000));
    REQUIRE(burst.send(*from));
    std::size_t received = 0;
    for (int round = 0; received < burst.payloads.size(); ++round) {
        REQUIRE(round < 1000 * patience_ms);
        std::array<protocol::Arrival, 4> arrivals;
        from->arm();
        to->arm();
        REQUIRE(from->receive(arrivals) == 0);
        for (const protocol::Arrival& each : std::span(arrivals).first(to->receive(arrivals))) {
            REQUIRE(std::ranges::equal(each.bytes, burst.payloads.at(received++)));
        }
    }
}

TEST_CASE_METHOD(TwoWires, "the peer's kernel accepts a stream while it lives, and then refuses") {
    const auto way = connect();
    REQUIRE(Burst(*way, {8}).send(*from));
    CHECK(way->connect_result() == Connect::accepted);
    to.reset();
    poll_until([&] {
        host.inside([&] { way->connect(true); });
        return Burst(*way, {8}).send(*from) && way->connect_result() == Connect::refused;
    });
    CHECK_THAT(way->describe(), Contains("refused"));
}

TEST_CASE_METHOD(TwoWires, "a stream without the token is closed, and brings nothing") {
    const auto way = connect(protocol::Token{7});
    REQUIRE(Burst(*way, {8}).send(*from));
    poll_until([&] { return way->connect_result() != Connect::accepted; });

    const auto bulk = open_bulk(protocol::Token{7});
    poll_until([&] { return !bulk->write(bytes_of(token), false); });
    CHECK(to->accept_stream() == nullptr);
}

TEST_CASE_METHOD(TwoWires, "a bulk stream gives an event whenever it can go on") {
    auto ours = open_bulk();
    const Payload sent = Burst(*path(*from, *to), {20 << 20}).payloads.at(0);
    Payload received(sent.size());
    std::size_t written = ours->write(sent, false).value();
    REQUIRE(written < sent.size());
    poll_until([&] { return to->take_stream_events(); });
    const auto theirs = to->accept_stream();
    for (std::size_t read = 0;
         (read += theirs->read(MutableBytes(received).subspan(read)).value()) < sent.size();) {
        poll_until([&] {
            if (from->take_stream_events() && written < sent.size()) {
                written += ours->write(Bytes(sent).subspan(written), false).value();
            }
            return to->take_stream_events();
        });
    }
    CHECK((received == sent));
    ours.reset();
    poll_until([&] { return !theirs->read(received); });
}

TEST_CASE_METHOD(TwoWires, "bulk streams leave half of the descriptors to the program") {
    rlimit before{};
    REQUIRE(getrlimit(RLIMIT_NOFILE, &before) == 0);
    const rlimit tight{128, before.rlim_max};
    REQUIRE(setrlimit(RLIMIT_NOFILE, &tight) == 0);
    std::vector<std::unique_ptr<protocol::ByteStream>> streams;
    while (auto stream = open_bulk()) {
        streams.push_back(std::move(stream));
    }
    const bool has_path = carries(*from, *connect(), *to, {8});
    setrlimit(RLIMIT_NOFILE, &before);
    CHECK(!streams.empty());
    CHECK(streams.size() < 64);
    CHECK(has_path);
}

}  // namespace
}  // namespace ucshim::wire::udp_fixture
