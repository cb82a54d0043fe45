// Pinned memory and the registration cache, under a stock UCX whose own memory domain has one.

#include <sys/mman.h>

#include <catch2/catch.hpp>
#include <span>

#include "device/inspect.hpp"
#include "node.hpp"
#include "support/locked_memory_limit.hpp"

using namespace ucshim::test;

namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t message_size = 1000;

char* map(std::size_t size, char* at = nullptr) {
    void* pages = mmap(at, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | (at != nullptr ? MAP_FIXED : 0), -1, 0);
    REQUIRE(pages != MAP_FAILED);
    return static_cast<char*>(pages);
}

std::size_t locked_bytes() {
    return test_device::resources().locked_bytes;
}

struct Pinning {
    Pinning() {
        // Until the interfaces' own pools have stopped growing.
        for (int round = 0; round < 500; ++round) {
            send(both, endpoint, numbered(0, message_size));
            flush(both, endpoint);
        }
    }
    ~Pinning() { munmap(memory.data(), memory.size()); }

    /// Registers the bytes for one message, as UCP does. Returns how often the HCA pinned memory.
    std::size_t pins_to_send(std::span<char> bytes) {
        const std::size_t before = test_device::resources().registrations_made;
        const std::string message = numbered(++sent, message_size);
        std::ranges::copy(message, bytes.begin());
        uct_iov_t piece{bytes.data(), message_size, nullptr, 0, 1};
        check(uct_md_mem_reg(from.domain, bytes.data(), bytes.size(), UCT_MD_MEM_ACCESS_ALL,
                             &piece.memh));
        to.received.clear();
        REQUIRE(uct_ep_am_zcopy(endpoint, 0, nullptr, 0, &piece, 1, 0, nullptr) == UCS_INPROGRESS);
        flush(both, endpoint);
        check(uct_md_mem_dereg(from.domain, piece.memh));
        run_until(both, [&] { return !to.received.empty() && to.received.back() == message; });
        return test_device::resources().registrations_made - before;
    }

    double cost_of_a_byte() const {
        uct_md_attr_t attributes{};
        check(uct_md_query(from.domain, &attributes));
        return attributes.reg_cost.m;
    }

    const Variable small_queue{"UCX_UD_RX_QUEUE_LEN", "256"};
    const Variable small_send_queue{"UCX_UD_TX_QUEUE_LEN", "16"};
    const Variable small_slabs{"UCX_IB_ALLOC", "mmap"};
    Node from;
    Node to;
    const Nodes both{&from, &to};
    uct_ep_h endpoint = from.connect(to);
    const std::span<char> memory{map(64 * page), 64 * page};
    std::size_t sent = 0;
};

}  // namespace

TEST_CASE_METHOD(Pinning, "memory is pinned once, for every part of it") {
    CHECK(cost_of_a_byte() == 0);
    CHECK(pins_to_send(memory) == 1);
    CHECK(pins_to_send(memory) == 0);
    CHECK(pins_to_send(memory.subspan(5000, message_size)) == 0);
}

TEST_CASE_METHOD(Pinning, "messages that overlap share a registration, and neighbours do not") {
    CHECK(pins_to_send(memory.subspan(0, 2000)) == 1);
    CHECK(pins_to_send(memory.subspan(1000, 2000)) == 1);
    CHECK(pins_to_send(memory.subspan(0, 3000)) == 0);
    CHECK(pins_to_send(memory.subspan(3000, 2000)) == 1);
    CHECK(pins_to_send(memory.subspan(2000, 2000)) == 1);
    CHECK(pins_to_send(memory.subspan(0, 5000)) == 0);
}

TEST_CASE_METHOD(Pinning, "new pages at an old address are pinned anew") {
    const std::span<char> changed = memory.subspan(page + 2000, message_size);
    const std::span<char> other = memory.subspan(0, message_size);
    char* const its_page = &memory[page];
    REQUIRE(pins_to_send(changed) + pins_to_send(other) == 2);
    SECTION("after munmap of part of the page") {
        munmap(its_page, 1);
        map(page, its_page);
    }
    SECTION("after mmap over it") {
        map(page, its_page);
    }
    SECTION("after madvise") {
        madvise(its_page, page, MADV_DONTNEED);
    }
    CHECK(pins_to_send(changed) == 1);
    CHECK(pins_to_send(other) == 0);
}

TEST_CASE_METHOD(Pinning, "no unmapping is lost among many") {
    REQUIRE(pins_to_send(memory) == 1);
    for (int index = 0; index < 1000; ++index) {
        index == 500 ? madvise(memory.data(), page, MADV_DONTNEED) : munmap(map(page), page);
    }
    CHECK(pins_to_send(memory) == 1);
}

TEST_CASE_METHOD(Pinning, "unmapped memory is unpinned, though the application never calls again") {
    const std::size_t before = locked_bytes();
    pins_to_send(memory);
    REQUIRE(locked_bytes() == before + memory.size());
    map(memory.size(), memory.data());
    run_until({}, [&] { return locked_bytes() == before; });
}

TEST_CASE_METHOD(Pinning, "idle memory makes way when no more can be locked") {
    const std::size_t half = memory.size() / 2;
    pins_to_send(memory.first(half));
    const Variable enforced("TEST_DEVICE_MEMLOCK", "y");
    const LockedMemoryLimit limit(locked_bytes());
    CHECK(pins_to_send(memory.last(half)) == 1);
}

TEST_CASE_METHOD(Pinning, "idle memory makes way for our own queues, in any domain") {
    constexpr std::size_t idle_size = 2 << 20;
    const std::span idle{map(idle_size), idle_size};
    const Variable enforced("TEST_DEVICE_MEMLOCK", "y");
    SECTION("when an interface opens") {
        pins_to_send(idle);
        const LockedMemoryLimit limit(locked_bytes());
        CHECK_NOTHROW(Node());
    }
    SECTION("when a receive queue grows") {
        Node growing;
        uct_ep_h to_growing = from.connect(growing);
        flush({&from, &growing}, to_growing);
        const std::size_t quiet = locked_bytes();
        pins_to_send(idle);
        const LockedMemoryLimit limit(locked_bytes());
        for (int round = 0; round < 1000; ++round) {
            send({&from, &growing}, to_growing, numbered(0, 8));
            flush({&from, &growing}, to_growing);
        }
        CHECK(locked_bytes() > quiet + (256 << 10));
        CHECK(locked_bytes() < quiet + idle_size);
    }
    munmap(idle.data(), idle.size());
}

TEST_CASE_METHOD(Pinning, "memory that could not be pinned is tried again") {
    {
        const Variable enforced("TEST_DEVICE_MEMLOCK", "y");
        const LockedMemoryLimit limit(0);
        CHECK(pins_to_send(memory) == 0);
    }
    CHECK(pins_to_send(memory) == 1);
}

TEST_CASE_METHOD(Pinning, "idle memory is unpinned before a fork, which would hide it") {
    const std::size_t before = locked_bytes();
    pins_to_send(memory);
    Child child([&](Child& parent) {
        parent.tell(locked_bytes());
        munmap(memory.data(), memory.size());
        uct_md_close(from.domain);
        _exit(0);
    });
    CHECK(child.hear<std::size_t>() == before);
    CHECK(child.wait() == 0);
    CHECK(pins_to_send(memory) == 1);
}

TEST_CASE("an HCA that carries nothing is opened once, and pins next to nothing") {
    const test_device::Resources before = test_device::resources();
    {
        const Node idle;
        // Stock opens it too, for its own memory domain.
        CHECK(test_device::resources().devices_opened == before.devices_opened + 2);
        CHECK(locked_bytes() <= before.locked_bytes + (96 << 10));
    }
    CHECK(test_device::resources().open_devices == before.open_devices);
}

TEST_CASE("nothing is kept where the user has limited stock's cache or turned it off") {
    const auto [name, value] =
        GENERATE(table<const char*, const char*>({{"UCX_IB_REG_METHODS", "direct"},
                                                  {"UCX_IB_RCACHE_MAX_SIZE", "1m"},
                                                  {"UCX_RCACHE_MAX_REGIONS", "100"}}));
    const Variable setting(name, value);
    Pinning pinning;
    const std::size_t before = locked_bytes();
    CHECK(pinning.cost_of_a_byte() > 0);
    CHECK(pinning.pins_to_send(pinning.memory) == 1);
    CHECK(locked_bytes() == before);
}
