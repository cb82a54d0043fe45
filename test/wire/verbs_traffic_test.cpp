// Datagrams through the send and receive queues, on sound HCAs and faulty ones.

#include <fstream>

#include "support/locked_memory_limit.hpp"
#include "wire/verbs/verbs_wire.hpp"
#include "wire/verbs_fixture.hpp"

namespace ucshim::wire::verbs::test {
namespace {

using protocol::Datagram;

void require_every_size_arrives(Node& from, const Node& to) {
    protocol::Path& path = from.path_to(to);
    for (std::size_t size = 1; size <= path.max_datagram; size += size < 300 ? 1 : 73) {
        const Registered lent(from, pattern(size, size));
        from.send(path, lent.text);
        from.send(lent.datagram(path));
        from.wire->drain();
        REQUIRE(to.receive() == Texts(2, lent.text));
    }
    REQUIRE(from.counters().errors + from.wire->drops() + to.wire->drops() == 0);
}

TEST_CASE("every size arrives on InfiniBand and RoCE, with its sender and headroom") {
    const Environment device{{"TEST_DEVICE_ROCE", GENERATE("n", "y")}};
    Node a;
    Node b;
    require_every_size_arrives(a, b);

    a.send(a.path_to(b), pattern(4096));
    protocol::Arrival arrival;
    REQUIRE(b.wire->receive({&arrival, 1}) == 1);
    CHECK(arrival.segment_size == 4096);
    CHECK(arrival.sender == a.wire->address().queue);
    CHECK(arrival.sender == b.path_to(a).sender);
    CHECK(arrival.bytes.data() >= arrival.buffer->data() + headroom);
}

TEST_CASE("a small HCA scales the wire down") {
    const Environment device{{"TEST_DEVICE_MAX_INLINE", GENERATE("0", "20")},
                             {"TEST_DEVICE_MAX_SGE", "1"},
                             {"TEST_DEVICE_MAX_WR", GENERATE("256", "4")},
                             {"TEST_DEVICE_MTU", "1024"}};
    Node a;
    const Node b;
    CHECK(a.wire->traits().max_datagram == 1024);
    require_every_size_arrives(a, b);
    CHECK(b.posted() <= 256);
}

TEST_CASE("every size arrives from a driver that sends only the first entry of inline data") {
    const Environment device{{"TEST_DEVICE_ONE_INLINE_ENTRY", "y"},
                             {"TEST_DEVICE_MAX_INLINE", "1000"},
                             {"UCX_IB_TX_MIN_INLINE", GENERATE("64", "1000")}};
    Node a;
    const Node b;
    require_every_size_arrives(a, b);

    const std::string text = pattern(60);
    Datagram scattered = datagram_of(a.path_to(b), text);
    scattered.slices[1] = {scattered.slices[0].data + 2, 50, MemoryKey::none};
    scattered.slices[0].size = scattered.slice_count = 2;
    const std::uint64_t inline_before = a.counters().inline_sends;
    a.send(scattered);
    CHECK(b.receive() == Texts{text});
    CHECK(a.counters().inline_sends == inline_before + 1);
}

TEST_CASE("a burst takes one doorbell, few completions and no registration") {
    Node a;
    const Node b;
    std::vector<Datagram> burst(32, datagram_of(a.path_to(b), "a short message"));
    burst[5].solicited = true;
    const std::size_t registrations = test_device::resources().registrations_made;
    const std::uint64_t first_posts = b.counters().receive_doorbells;
    for (int round = 0; round < 20; ++round) {
        REQUIRE(a.wire->send(burst) == 32);
        REQUIRE(b.receive().size() == 32);
    }
    CHECK(a.counters().doorbells == 20);
    CHECK(a.counters().inline_sends == 640);
    CHECK(a.counters().signaled_sends == 10);
    CHECK(a.counters().solicited_sends == 20);
    CHECK(b.counters().receive_doorbells - first_posts == 640 / 16);
    CHECK(test_device::resources().registrations_made == registrations);
}

TEST_CASE("a drain outlasts a paused link for as long as the peers would") {
    const bool is_patient = GENERATE(true, false);
    const Node b;
    const Environment device{{"TEST_DEVICE_LATE_READ", "y"},
                             {"TEST_DEVICE_PAUSE_MS", is_patient ? "1200" : "600000"},
                             {"UCX_UD_TIMEOUT", is_patient ? "" : "10ms"}};
    Node a;
    a.send(a.path_to(b), "held up");
    a.paths.clear();
    a.wire->drain();
    CHECK(b.receive() == (is_patient ? Texts{"held up"} : Texts{}));
}

TEST_CASE("but closing does not wait for one") {
    const Node b;
    const Environment device{{"TEST_DEVICE_LATE_READ", "y"},
                             {"TEST_DEVICE_PAUSE_MS", "6000000"},
                             {"UCX_UD_TIMEOUT", "inf"}};
    Node a;
    a.send(a.path_to(b), "held up");
    a.wire->begin_closing();
    a.wire->drain();
    CHECK(b.receive().empty());
}

TEST_CASE("stable slices are read in place, until drain returns") {
    const Environment device{{"TEST_DEVICE_LATE_READ", "y"}};
    Node a;
    const Node b;
    Registered lent(a, pattern(2000));
    a.send(lent.datagram(a.path_to(b)));
    lent.text.back() = '!';
    const std::string when_read = lent.text;
    a.wire->drain();
    lent.text.back() = '?';
    CHECK(b.receive() == Texts{when_read});
    CHECK(a.receive().empty());
    CHECK(a.wire->drops() == 0);
}

TEST_CASE("an HCA that reads late still gives each peer only its own bytes") {
    const Environment device{{"TEST_DEVICE_LATE_READ", "y"},
                             {"TEST_DEVICE_MAX_INLINE", "0"},
                             {"TEST_DEVICE_ROCE", "y"},
                             {"UCX_UD_TX_QUEUE_LEN", "16"}};
    Node a;
    const std::array<Node, 3> peers;
    std::array<Texts, 3> expected;
    std::string reused;
    for (unsigned index = 0; index < 90; ++index) {
        reused = expected[index % 3].emplace_back(pattern(8 + index * 40, index));
        a.send(a.path_to(peers[index % 3]), reused);
        a.paths.clear();  // the address handle must outlive its path
    }
    a.wire.reset();  // closing sends what is queued
    for (unsigned index = 0; index < 3; ++index) {
        CHECK(peers[index].receive() == expected[index]);
    }
}

TEST_CASE("sends can be retired by number, but only those that were posted") {
    Node a;
    const Node b;
    protocol::Path& path = a.path_to(b);
    SendQueue& queue = static_cast<VerbsWire&>(*a.wire).send_queue();
    for (int index = 0; index < 5; ++index) {
        a.send(path, "message");
    }
    queue.retire(3);
    queue.retire(2);
    queue.retire(6);
    CHECK(queue.retired() == 3);
    CHECK(queue.room() == 256 - 2);
}

TEST_CASE("an oversized datagram is dropped, and its neighbours are not") {
    const Environment settings{{"UCX_IB_SEG_SIZE", "1k"}};
    Node a;
    const Node b;
    protocol::Path& path = a.path_to(b);
    const std::string large = pattern(1025);
    const std::array burst{datagram_of(path, "before"), datagram_of(path, large),
                           datagram_of(path, "after")};
    CHECK(a.wire->send(burst) == 3);
    CHECK(b.receive() == Texts{"before", "after"});
    CHECK(a.wire->drops() == 1);
}

TEST_CASE("a peer with a larger SEG_SIZE does not stop the queue pair") {
    Node a;
    const Environment settings{{"UCX_IB_SEG_SIZE", "1k"}};
    const Node b;
    a.send(a.path_to(b), pattern(4096));
    CHECK(b.receive() == Texts{pattern(4096)});
}

TEST_CASE("a failed completion costs datagrams, and traffic then goes on") {
    const std::string fault = GENERATE("TEST_DEVICE_FAIL_SEND", "TEST_DEVICE_FAIL_RECV", "key");
    CAPTURE(fault);
    const Environment device{{fault, "2"}};
    Node a;
    const Node b;
    protocol::Path& path = a.path_to(b);
    const Registered lent(a, pattern(1000));
    Datagram second = lent.datagram(path);
    if (fault == "key") {
        second.slices[0].key = MemoryKey{0xbad};
    }
    a.send(path, "first");
    a.send(second);
    a.send(path, "third");
    CHECK(a.receive().empty());
    CHECK(b.receive() == Texts{"first"});
    CHECK(a.counters().errors + b.counters().errors == 1);
    CHECK(a.wire->drops() + b.wire->drops() >= 1);

    a.send(path, "again");
    CHECK(b.receive() == Texts{"again"});
    CHECK(b.posted() > 100);
}

TEST_CASE("the descriptor wakes for a datagram after arming, and arming clears it") {
    Node a;
    const Node b;
    protocol::Path& path = a.path_to(b);
    a.send(path, "unarmed");
    CHECK_FALSE(b.has_event());
    for (int round = 0; round < 3; ++round) {
        b.wire->arm();
        CHECK(b.receive().size() == 1);
        CHECK_FALSE(b.has_event());
        a.send(path, "armed");
        CHECK(b.has_event());
    }
}

TEST_CASE("the ring of receives grows no further than the windows expected") {
    Node a;
    Node b;
    b.path_to(a);
    b.wire->expect_window(256);
    const std::vector burst(100, datagram_of(a.path_to(b), "message"));
    for (int round = 0; round < 20; ++round) {
        REQUIRE(a.wire->send(burst) == burst.size());
        REQUIRE(b.receive().size() == burst.size());
    }
    CHECK(b.posted() > 256);
    CHECK(b.posted() <= 128 + 4 + 256);
}

TEST_CASE("a quiet wire is small, and its receives stay ahead of a stock sender's window") {
    Node a;
    const std::size_t locked_before = test_device::resources().locked_bytes;
    Node b;
    b.path_to(a);
    b.wire->expect_window(1025);
    CHECK(b.posted() == 128);
    CHECK(test_device::resources().locked_bytes - locked_before < 7 << 19);

    // The worst case: every datagram is acknowledged, and every window comes as one burst.
    const Datagram datagram = datagram_of(a.path_to(b), "message");
    for (std::size_t window = 2; window <= 4096; window *= 2) {
        const std::vector<Datagram> burst(std::min<std::size_t>(window, 1024), datagram);
        REQUIRE(a.wire->send(burst) == burst.size());
        REQUIRE(b.receive().size() == burst.size());
    }
    CHECK(a.counters().overruns == 0);
    CHECK(b.posted() <= 128 + 4 + 1025);
}

TEST_CASE("a wire with no peer pins little, and still hears connection requests") {
    Node a;
    const std::size_t locked_before = test_device::resources().locked_bytes;
    Node idle;
    idle.wire.reset();
    idle.wire = value_or_fail(idle.domain->open_wire("test0:1", Settings::defaults(), {headroom}));
    const std::vector requests(8, datagram_of(a.path_to(idle), "request"));
    for (int round = 0; round < 50; ++round) {
        REQUIRE(a.wire->send(requests) == requests.size());
        REQUIRE(idle.receive().size() == requests.size());
    }
    CHECK(test_device::resources().locked_bytes - locked_before <= 96 << 10);

    {
        const Environment device{{"TEST_DEVICE_MEMLOCK", "y"}};
        const ucshim::test::LockedMemoryLimit limit(locked_before + (300 << 10));
        CHECK_THROWS_WITH(idle.path_to(a), Contains("test0:1") && Contains("ulimit -l") &&
                                               Contains("needs about 3072 KiB to start"));
    }
    idle.send(idle.path_to(a), pattern(1000));
    CHECK(a.receive() == Texts{pattern(1000)});
    CHECK(idle.posted() == 128);
}

TEST_CASE("memory is registered with relaxed ordering on AMD's Zen, or as the user says") {
    const std::string epyc = "ven0002fam0019mod0001";
    const std::string xeon = "ven0000fam0006mod008F";
    const auto [cpu, setting, is_relaxed] = GENERATE_COPY(table<std::string, std::string, bool>({
        {epyc, "auto", true},
        {"ven0002fam001Amod0002", "", true},
        {"ven0002fam0015mod0002", "", false},
        {xeon, "", false},
        {epyc, "off", false},
        {xeon, "on", true},
        {xeon, "try", true},
    }));
    CAPTURE(cpu, setting);
    const Environment device{{"TEST_DEVICE_CPU", cpu}, {"UCX_IB_PCI_RELAXED_ORDERING", setting}};
    const unsigned access = IBV_ACCESS_LOCAL_WRITE | (is_relaxed ? IBV_ACCESS_RELAXED_ORDERING : 0);
    Node a;
    CHECK(test_device::resources().newest_access == access);
    const Registered users(a, pattern(1000));
    CHECK(test_device::resources().newest_access == access);
}

/// Whether the kernel was asked for transparent huge pages in the mapping that has this address.
bool is_advised_huge(const void* address) {
    std::ifstream maps("/proc/self/smaps");
    bool is_inside = false;
    for (std::string line; std::getline(maps, line);) {
        if (void* start, *end; std::sscanf(line.c_str(), "%p-%p", &start, &end) == 2) {
            is_inside = start <= address && address < end;
        } else if (is_inside && line.starts_with("VmFlags:")) {
            return line.find(" hg") != std::string::npos;
        }
    }
    return false;
}

TEST_CASE("large pools lie in huge pages, unless UCX_IB_ALLOC puts ordinary ones first") {
    constexpr std::size_t huge_page = 2 << 20;
    const auto [methods, is_huge] =
        GENERATE(table<std::string, bool>({{"", true}, {"md,thp", true}, {"mmap,thp", false}}));
    const Environment settings{{"UCX_IB_ALLOC", methods}};
    const Node a;
    const ibv_mr slots = test_device::resources().newest_registration;
    const bool has_thp = std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled").is_open();
    CHECK(is_advised_huge(slots.addr) == (is_huge && has_thp));
    CHECK((slots.length == huge_page) == is_huge);
    CHECK((!is_huge || reinterpret_cast<std::uintptr_t>(slots.addr) % huge_page == 0));
}

TEST_CASE("pools do without huge pages if none is reserved, or none may be locked") {
    const Node b;
    const Environment device{{"UCX_IB_ALLOC", "huge,thp"}, {"TEST_DEVICE_MEMLOCK", "y"}};
    const ucshim::test::LockedMemoryLimit limit(test_device::resources().locked_bytes +
                                                (2560 << 10));
    Node a;
    a.send(a.path_to(b), pattern(4000));
    CHECK(b.receive() == Texts{pattern(4000)});
}

TEST_CASE("datagrams beyond the posted receives are lost") {
    Node a;
    const Node b;
    REQUIRE(a.wire->send(std::vector(200, datagram_of(a.path_to(b), "message"))) == 200);
    CHECK(b.receive().size() == 128);
    CHECK(a.counters().overruns == 72);
}

TEST_CASE("the device loses and reorders about as much as it is told to") {
    const Environment device{{"TEST_DEVICE_LOSS", "10"}, {"TEST_DEVICE_REORDER", "10"}};
    Node a;
    const Node b;
    protocol::Path& path = a.path_to(b);
    Texts arrived;
    for (int index = 1000; index < 5000; ++index) {
        a.send(path, std::to_string(index));
        std::ranges::copy(b.receive(), std::back_inserter(arrived));
    }
    CHECK(arrived.size() == Approx(3600).margin(200));
    CHECK_FALSE(std::ranges::is_sorted(arrived));
}

TEST_CASE("too little locked memory gives one error with the limit and the need") {
    const Environment device{{"TEST_DEVICE_MEMLOCK", "y"}};
    const ucshim::test::LockedMemoryLimit limit(64 << 10);
    CHECK_THROWS_WITH(Node(), Contains("test0:1") && Contains("(ulimit -l) is limited to 64 KiB") &&
                                  Contains("needs about 3072 KiB to start"));
    CHECK(test_device::resources().locked_bytes == 0);
}

TEST_CASE("the stated need is enough, and the wire goes on when it cannot grow") {
    Node a;
    const Environment device{{"TEST_DEVICE_MEMLOCK", "y"}};
    const ucshim::test::LockedMemoryLimit limit(test_device::resources().locked_bytes +
                                                (3072 << 10));
    Node b;
    b.path_to(a);
    b.wire->expect_window(1025);
    const std::vector burst(100, datagram_of(a.path_to(b), "message"));
    for (int round = 0; round < 20; ++round) {
        REQUIRE(a.wire->send(burst) == 100);
        REQUIRE(b.receive().size() == 100);
    }
    CHECK(b.posted() < 512);
}

}  // namespace
}  // namespace ucshim::wire::verbs::test
