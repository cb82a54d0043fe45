// The verbs wire on a real driver: what the test device could only assume about one.

#include <sched.h>
#include <sys/mount.h>

#include "wire/verbs/verbs_wire.hpp"
#include "wire/verbs_fixture.hpp"

namespace ucshim::wire::verbs::test {
namespace {

struct Pair {
    /// Polls both ends, since the sender too learns of its failures that way.
    Texts await(std::size_t count) const {
        Texts texts;
        for (const Time limit = Clock::now() + std::chrono::minutes(1);
             texts.size() < count && Clock::now() < limit;) {
            a.receive();
            std::ranges::copy(b.receive(), std::back_inserter(texts));
        }
        return texts;
    }
    const SendQueue& sends() const { return static_cast<VerbsWire&>(*a.wire).send_queue(); }

    Node a{"rxe0"};
    Node b{"rxe1"};
    protocol::Path& path = a.path_to(b);
};

TEST_CASE_METHOD(Pair, "IPv4 datagrams pass the filter, inline, copied and gathered") {
    CHECK_THAT(path.describe(), Contains("GID 192.0.2.2 (RoCE v2)"));
    CHECK(a.unreachable(b).empty());
    for (const std::size_t size : {1, 8, 64, 65, 255, 256, 4096}) {
        const Registered lent(a, pattern(size));
        a.send(path, lent.text);
        a.send(lent.datagram(path));
        CHECK(await(2) == Texts(2, lent.text));
    }
    CHECK(a.wire->drops() + b.wire->drops() == 0);
}

TEST_CASE_METHOD(Pair, "draining gets a completion for sends that asked for none") {
    a.send(path, "unsignaled");
    a.wire->drain();
    CHECK(sends().retired() == 2);
    CHECK(await(1) == Texts{"unsignaled"});
    CHECK(a.receive().empty());
    CHECK(a.wire->drops() == 0);
}

TEST_CASE_METHOD(Pair, "the queue pair comes back after a bad key") {
    const Registered lent(a, pattern(1000));
    protocol::Datagram bad = lent.datagram(path);
    bad.slices[0].key = MemoryKey{0xbad};
    a.send(bad);
    a.wire->drain();
    CHECK(a.wire->drops() >= 1);

    a.send(path, "out");
    CHECK(await(1) == Texts{"out"});
    a.wire->arm();
    b.send(b.path_to(a), "and back");
    pollfd descriptor{a.wire->event_descriptor(), POLLIN};
    CHECK(poll(&descriptor, 1, 60'000) == 1);
    CHECK(a.receive() == Texts{"and back"});
}

TEST_CASE_METHOD(Pair, "constants can be registered") {
    static constexpr std::array<std::byte, 8192> constant{std::byte{1}};
    CHECK(a.domain->register_memory({const_cast<std::byte*>(constant.data()), constant.size()}));
}

TEST_CASE("an HCA whose node is hidden is listed with that reason") {
    REQUIRE(unshare(CLONE_NEWNS) == 0);
    REQUIRE(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0);
    REQUIRE(mount("empty", "/dev/infiniband", "tmpfs", 0, nullptr) == 0);
    const auto devices = provider().devices(Settings::defaults());
    umount("/dev/infiniband");
    REQUIRE(devices.value().size() == 2);
    CHECK_THAT(devices->front().skip_reason, Contains("/dev/infiniband"));
}

}  // namespace
}  // namespace ucshim::wire::verbs::test
