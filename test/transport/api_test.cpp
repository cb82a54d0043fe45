// Each operation of UCT, by its contract.

#include <poll.h>

#include <catch2/catch.hpp>
#include <deque>

#include "node.hpp"
#include "support/locked_memory_limit.hpp"

using namespace ucshim::test;

namespace {

struct Pair {
    explicit Pair(const Node::Options& options = {}) : to(options) { flush(both, endpoint); }

    void receive(std::size_t count) {
        run_until(both, [&] { return to.received.size() >= count; });
    }

    /// Sends numbered messages, which the receiver's background thread takes in.
    void queue_at_receiver(std::size_t count, std::size_t size, std::uint8_t id = 0) {
        for (std::size_t index = 0; index < count; ++index) {
            send({&from}, endpoint, numbered(index, size), id);
        }
        flush({&from}, endpoint);
    }

    Node from;
    Node to;
    const Nodes both{&from, &to};
    uct_ep_h endpoint = from.connect(to);
};

uct_iov_t iov_of(std::string& memory, std::size_t offset, std::size_t size, uct_mem_h handle) {
    return {memory.data() + offset, size, handle, 0, 1};
}

bool becomes_readable(int descriptor, int milliseconds = 60'000) {
    pollfd watched{descriptor, POLLIN, 0};
    return poll(&watched, 1, milliseconds) == 1;
}

int arm(Node& node) {
    int descriptor = -1;
    check(uct_iface_event_fd_get(node.interface, &descriptor));
    run_until({&node}, [&] {
        return uct_iface_event_arm(node.interface, UCT_EVENT_RECV | UCT_EVENT_SEND_COMP) == UCS_OK;
    });
    return descriptor;
}

}  // namespace

TEST_CASE_METHOD(Pair, "every way to send delivers every size, whole and in order") {
    const auto& limits = from.attributes.cap.am;
    std::string memory = numbered(1, limits.max_zcopy);
    uct_mem_h handle = from.register_memory(memory);
    std::vector<std::string> expected;
    const auto retry = [&](const std::string& message, auto attempt) {
        ucs_status_t status = UCS_OK;
        run_until(both, [&] { return (status = attempt()) != UCS_ERR_NO_RESOURCE; });
        check(status == UCS_INPROGRESS ? UCS_OK : status);
        expected.push_back(message);
    };

    for (std::size_t step = 0; step < 2 * limits.max_bcopy; step += 1 + step / 8) {
        const std::size_t size = std::min(step, limits.max_bcopy);
        const std::string message = memory.substr(0, size);
        const std::size_t head = std::min(size / 4, limits.max_hdr);
        const std::size_t middle = (size - head) / 2;
        const std::array pieces{iov_of(memory, 0, head, handle),
                                iov_of(memory, head, middle, handle),
                                iov_of(memory, head + middle, size - head - middle, handle)};
        retry(message, [&] { return try_send(endpoint, message); });
        retry(message, [&] {
            return uct_ep_am_zcopy(endpoint, 0, memory.data(), head, &pieces[1], 2, 0, nullptr);
        });
        if (size <= limits.max_short) {
            retry(message, [&] { return uct_ep_am_short_iov(endpoint, 0, pieces.data(), 3); });
        }
        if (size >= 8 && size <= limits.max_short) {
            retry(message, [&] { return uct_ep_am_short(endpoint, 0, 1, &memory[8], size - 8); });
        }
    }
    REQUIRE(uct_ep_fence(endpoint, 0) == UCS_OK);
    run_until(both, [&] { return uct_iface_flush(from.interface, 0, nullptr) == UCS_OK; });
    receive(expected.size());
    REQUIRE((to.received == expected));
}

TEST_CASE_METHOD(Pair, "what is past a limit is refused, and the stream goes on") {
    const auto& limits = from.attributes.cap.am;
    std::string memory(limits.max_zcopy + 1, 'x');
    const uct_iov_t whole = iov_of(memory, 0, memory.size(), from.register_memory(memory));
    const std::vector<uct_iov_t> many(limits.max_iov + 1, iov_of(memory, 0, 1, whole.memh));

    CHECK(uct_ep_am_short(endpoint, 0, 0, memory.data(), limits.max_short - 7) ==
          UCS_ERR_INVALID_PARAM);
    CHECK(uct_ep_am_short(endpoint, UCT_AM_ID_MAX, 0, nullptr, 0) == UCS_ERR_INVALID_PARAM);
    CHECK(uct_ep_am_short_iov(endpoint, 0, &whole, 1) == UCS_ERR_INVALID_PARAM);
    CHECK(uct_ep_am_zcopy(endpoint, 0, nullptr, 0, &whole, 1, 0, nullptr) == UCS_ERR_INVALID_PARAM);
    CHECK(uct_ep_am_zcopy(endpoint, 0, nullptr, 0, many.data(), many.size(), 0, nullptr) ==
          UCS_ERR_INVALID_PARAM);
    CHECK(uct_ep_am_zcopy(endpoint, 0, memory.data(), limits.max_hdr + 1, nullptr, 0, 0, nullptr) ==
          UCS_ERR_INVALID_PARAM);
    CHECK(from.interface->ops.ep_get_short(endpoint, nullptr, 0, 0, 0) == UCS_ERR_UNSUPPORTED);

    send(both, endpoint, "next");
    receive(1);
    REQUIRE(to.received == std::vector<std::string>{"next"});
}

TEST_CASE("a retained message keeps its bytes and its headroom, aligned as asked") {
    constexpr std::size_t headroom = 72;
    const std::size_t alignment = GENERATE(1, 256);
    Pair pair({.headroom = headroom, .alignment = alignment});
    std::vector<std::string_view> retained;
    pair.to.on(1, [&](char* data, std::size_t size, unsigned flags) {
        REQUIRE((flags & UCT_CB_PARAM_FLAG_DESC) != 0);
        REQUIRE(reinterpret_cast<std::uintptr_t>(data) % alignment == 0);
        std::fill_n(data - headroom, headroom, 'h');
        retained.emplace_back(data, size);
        return UCS_INPROGRESS;
    });

    const std::array<std::size_t, 3> sizes{1, 1000, pair.from.attributes.cap.am.max_bcopy};
    for (std::size_t index = 0; index < 300; ++index) {
        send(pair.both, pair.endpoint, numbered(index, sizes[index % 3]), 1);
        run_until(pair.both, [&] { return retained.size() > index; });
    }
    for (std::size_t index = 0; index < retained.size(); ++index) {
        char* const descriptor = const_cast<char*>(retained[index].data()) - headroom;
        REQUIRE((retained[index] == numbered(index, sizes[index % 3])));
        REQUIRE(std::string(descriptor, headroom) == std::string(headroom, 'h'));
        uct_iface_release_desc(descriptor);
    }
}

TEST_CASE("messages that may not be retained are aligned too") {
    constexpr std::size_t alignment = 64;
    constexpr std::size_t size = 21;
    constexpr std::size_t more_than_are_lent = 5000;
    Pair pair({.alignment = alignment});
    std::vector<std::string> heard;
    std::vector<char*> retained;
    pair.to.on(1, [&](char* data, std::size_t length, unsigned flags) {
        REQUIRE(reinterpret_cast<std::uintptr_t>(data) % alignment == 0);
        heard.emplace_back(data, length);
        if ((flags & UCT_CB_PARAM_FLAG_DESC) == 0) {
            return UCS_OK;
        }
        retained.push_back(data);
        return UCS_INPROGRESS;
    });
    for (std::size_t index = 0; index < more_than_are_lent; ++index) {
        send(pair.both, pair.endpoint, numbered(index, size), 1);
    }
    run_until(pair.both, [&] { return heard.size() == more_than_are_lent; });
    REQUIRE(is_stream(heard, size));
    REQUIRE(retained.size() < heard.size());
    std::ranges::for_each(retained, uct_iface_release_desc);
}

TEST_CASE("an alignment offset needs an alignment, and may exceed it") {
    REQUIRE_THROWS_WITH(Node({.align_offset = 11}), ucs_status_string(UCS_ERR_INVALID_PARAM));

    const std::size_t offset = GENERATE(3, 8, 11);
    Pair pair({.alignment = 8, .align_offset = offset});
    std::optional<std::uintptr_t> place;
    pair.to.on(1, [&](char* data, std::size_t, unsigned) {
        place = reinterpret_cast<std::uintptr_t>(data);
        return UCS_OK;
    });
    send(pair.both, pair.endpoint, numbered(0, 100), 1);
    run_until(pair.both, [&] { return place.has_value(); });
    REQUIRE((place.value_or(0) + offset) % 8 == 0);
}

TEST_CASE_METHOD(Pair,
                 "a progress call delivers at most 128 messages, and the rest prevent sleep") {
    constexpr std::size_t count = 1000;
    const std::size_t size = GENERATE(8, 1000);
    queue_at_receiver(count, size);
    while (to.received.size() < count) {
        const std::size_t before = to.received.size();
        REQUIRE(uct_iface_event_arm(to.interface, UCT_EVENT_RECV) == UCS_ERR_BUSY);
        REQUIRE(uct_iface_progress(to.interface) != 0);
        REQUIRE(to.received.size() - before == std::min<std::size_t>(128, count - before));
    }
    REQUIRE(is_stream(to.received, size));
    arm(to);
}

TEST_CASE_METHOD(Pair, "async messages keep their place behind what a progress call left",
                 "[threads]") {
    constexpr std::size_t count = 300;
    std::atomic<std::size_t> heard = 0;
    std::atomic<std::size_t> ordinary_before = 0;
    const auto note = [&](char*, std::size_t, unsigned) {
        ordinary_before = to.received.size();
        ++heard;
        return UCS_OK;
    };
    to.on(1, note, UCT_CB_FLAG_ASYNC);

    SECTION("they wait for ordinary ones") {
        queue_at_receiver(count, 8);
        uct_iface_progress(to.interface);
        queue_at_receiver(1, 8, 1);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        CHECK(heard == 0);
        run_until({&to}, [&] { return heard == 1; });
        CHECK(ordinary_before == count);
    }
    SECTION("and need no more progress once those are delivered") {
        queue_at_receiver(1, 8);
        queue_at_receiver(count, 8, 1);
        uct_iface_progress(to.interface);
        queue_at_receiver(1, 8, 1);
        run_until({}, [&] { return heard == count + 1; });
        CHECK(ordinary_before == 1);
    }
    to.close();
}

TEST_CASE_METHOD(Pair, "a peer's failure is reported after its last message, however many wait") {
    constexpr std::size_t count = 300;
    uct_ep_h back = to.connect(from);
    flush(both, back);
    queue_at_receiver(count, 8);
    uct_iface_progress(to.interface);
    queue_at_receiver(count, 8);
    from.close();

    Completion failed;
    REQUIRE(try_send(back, "to no one") == UCS_OK);
    const ucs_status_t flushing = uct_ep_flush(back, 0, &failed);
    std::size_t delivered_before = 0;
    to.on_error = [&](uct_ep_h) { delivered_before = to.received.size(); };
    run_until({}, [&] { return uct_ep_flush(back, 0, nullptr) == UCS_ERR_NO_RESOURCE; });
    run_until({&to}, [&] { return !to.errors.empty(); });
    CHECK(delivered_before == 2 * count);
    CHECK(failed.status == (flushing == UCS_INPROGRESS ? UCS_ERR_ENDPOINT_TIMEOUT : UCS_OK));
}

TEST_CASE("endpoints that the user pairs carry messages both ways") {
    Node left;
    Node right;
    uct_ep_h from_left = left.connect(nullptr);
    uct_ep_h from_right = right.connect(nullptr);
    REQUIRE(try_send(from_left, "too early") == UCS_ERR_NO_RESOURCE);
    REQUIRE(pair(from_left, right, from_right) == UCS_OK);
    REQUIRE(try_send(from_left, "before the other side is ready") == UCS_OK);
    right.progress();
    REQUIRE(pair(from_right, left, from_left) == UCS_OK);
    REQUIRE(pair(from_right, left, from_left) == UCS_ERR_INVALID_PARAM);
    REQUIRE(try_send(from_right, "back") == UCS_OK);

    run_until({&left, &right}, [&] { return !left.received.empty() && !right.received.empty(); });
    CHECK(right.received == std::vector<std::string>{"before the other side is ready"});
    CHECK(left.received == std::vector<std::string>{"back"});
}

TEST_CASE_METHOD(Pair, "pending requests run in order, and nothing overtakes them") {
    Request needless([] { return UCS_OK; });
    REQUIRE(uct_ep_pending_add(endpoint, &needless, 0) == UCS_ERR_BUSY);

    std::size_t next = 0;
    std::deque<Request> requests;
    while (requests.size() < 1000) {
        next += fill_window(endpoint, 4000, next);
        requests.emplace_back([this, next] { return try_send(endpoint, numbered(next, 4000)); });
        if (uct_ep_pending_add(endpoint, &requests.back(), 0) == UCS_OK) {
            ++next;
        } else {
            requests.pop_back();
        }
    }
    REQUIRE(uct_ep_flush(endpoint, 0, nullptr) == UCS_ERR_NO_RESOURCE);
    send(both, endpoint, numbered(next, 4000));
    receive(next + 1);
    REQUIRE(is_stream(to.received, 4000));
}

TEST_CASE_METHOD(Pair, "an interface is not flushed while a request is pending") {
    bool ran = false;
    Request request([&] {
        ran = true;
        return try_send(endpoint, "pending");
    });
    const std::size_t count = queue_behind_full_window(endpoint, request);
    run_until({&to}, [&] { return to.received.size() == count; });
    for (int round = 0; round < 50; ++round) {
        REQUIRE(uct_iface_flush(from.interface, 0, nullptr) == UCS_INPROGRESS);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    run_until(both, [&] { return uct_iface_flush(from.interface, 0, nullptr) == UCS_OK; });
    REQUIRE(ran);
}

TEST_CASE_METHOD(Pair, "room that was made in the background is not slept through") {
    fill_window(endpoint, 4000);
    run_until({}, [&] { return uct_iface_flush(from.interface, 0, nullptr) == UCS_OK; });
    REQUIRE(uct_iface_event_arm(from.interface, UCT_EVENT_SEND_COMP) == UCS_ERR_BUSY);
}

TEST_CASE("a purge hands back the pending requests in order, and they never run") {
    Node node;
    uct_ep_h unconnected = node.connect(nullptr);
    Request first([]() -> ucs_status_t { throw std::logic_error("it ran"); });
    Request second = first;
    REQUIRE(uct_ep_pending_add(unconnected, &first, 0) == UCS_OK);
    REQUIRE(uct_ep_pending_add(unconnected, &second, 0) == UCS_OK);

    using Purged = std::vector<uct_pending_req_t*>;
    Purged purged;
    uct_ep_pending_purge(
        unconnected,
        [](uct_pending_req_t* request, void* list) {
            static_cast<Purged*>(list)->push_back(request);
        },
        &purged);
    REQUIRE(purged == Purged{&first, &second});
    uct_ep_destroy(unconnected);
}

TEST_CASE_METHOD(Pair, "a cancel or a close gives the user's memory back, and loses nothing") {
    const bool by_closing = GENERATE(false, true);
    const std::size_t size = from.attributes.cap.am.max_zcopy;
    std::string memory = numbered(0, size);
    const uct_iov_t whole = iov_of(memory, 0, size, from.register_memory(memory));
    Completion sent;
    REQUIRE(uct_ep_am_zcopy(endpoint, 0, nullptr, 0, &whole, 1, 0, &sent) == UCS_INPROGRESS);
    if (by_closing) {
        uct_ep_destroy(endpoint);
    } else {
        Completion cancelled;
        REQUIRE(uct_ep_flush(endpoint, UCT_FLUSH_FLAG_CANCEL, &cancelled) == UCS_INPROGRESS);
        run_until({&from}, [&] { return cancelled.calls != 0; });
    }
    REQUIRE(sent.calls == 1);
    std::ranges::fill(memory, 'x');

    receive(1);
    REQUIRE(is_stream(to.received, size));
    REQUIRE(sent.calls == 1);
}

TEST_CASE("sending goes on when no more memory can be locked") {
    Pair pair;
    const std::size_t size = pair.from.attributes.cap.am.max_zcopy;
    std::string memory = numbered(0, size);
    const uct_iov_t whole = iov_of(memory, 0, size, pair.from.register_memory(memory));
    const Variable enforced("TEST_DEVICE_MEMLOCK", "y");
    const LockedMemoryLimit nothing(0);
    CHECK(uct_ep_am_zcopy(pair.endpoint, 0, nullptr, 0, &whole, 1, 0, nullptr) == UCS_INPROGRESS);
    for (std::size_t index = 1; index < 20; ++index) {
        send(pair.both, pair.endpoint, numbered(index, size));
    }
    pair.receive(20);
    REQUIRE(is_stream(pair.to.received, size));
}

TEST_CASE_METHOD(Pair, "a burst leaves, and is acknowledged, though neither side calls again",
                 "[threads]") {
    std::atomic<std::size_t> heard = 0;
    to.on(
        1,
        [&](char*, std::size_t, unsigned) {
            ++heard;
            return UCS_OK;
        },
        UCT_CB_FLAG_ASYNC);
    const bool polls_between = GENERATE(false, true);
    constexpr std::size_t count = 8;
    for (std::size_t sent = 1; sent <= count; ++sent) {
        REQUIRE(uct_ep_am_short(endpoint, 1, 0, nullptr, 0) == UCS_OK);
        if (polls_between && sent >= 5) {
            from.progress();
        }
    }
    run_until({}, [&] { return heard == count; });

    send({}, endpoint, "acknowledged in the background");
    flush({}, endpoint);
    REQUIRE(to.received.empty());
    receive(1);
}

TEST_CASE("what may run asynchronously does, in order, in each async mode", "[threads]") {
    const auto mode = GENERATE(UCS_ASYNC_MODE_THREAD_SPINLOCK, UCS_ASYNC_MODE_THREAD_MUTEX);
    Node from({.async_mode = mode});
    Node to({.async_mode = mode});
    std::atomic<std::size_t> heard = 0;
    std::atomic<std::size_t> ordinary_before = 0;
    to.on(
        1,
        [&](char*, std::size_t, unsigned) {
            ordinary_before = to.received.size();
            ++heard;
            return UCS_OK;
        },
        UCT_CB_FLAG_ASYNC);

    uct_ep_h blocked = from.connect(to);
    send({}, blocked, "ordinary");
    send({}, blocked, "behind it", 1);
    flush({}, blocked);

    // This is how UCP starts a connection while the application is elsewhere.
    uct_ep_h other = from.connect(to);
    Request request([&] { return try_send(other, "from a pending request", 1); });
    if (uct_ep_pending_add(other, &request, UCT_CB_FLAG_ASYNC) == UCS_ERR_BUSY) {
        check(request.action());
    }
    run_until({}, [&] { return heard != 0; });
    REQUIRE(heard == 1);
    run_until({&to}, [&] { return heard == 2; });
    REQUIRE(ordinary_before == 1);
}

TEST_CASE_METHOD(Pair, "a purge waits for a request that the async context is running",
                 "[threads]") {
    uct_ep_h late = from.connect(nullptr);
    uct_ep_h other_end = to.connect(nullptr);
    std::atomic<bool> is_running = false;
    Request request([&] {
        is_running = true;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        is_running = false;
        return UCS_ERR_NO_RESOURCE;
    });
    REQUIRE(uct_ep_pending_add(late, &request, UCT_CB_FLAG_ASYNC) == UCS_OK);
    REQUIRE(pair(late, to, other_end) == UCS_OK);
    run_until({}, [&] { return is_running.load(); });

    uct_pending_req_t* purged = nullptr;
    uct_ep_pending_purge(
        late,
        [](uct_pending_req_t* each, void* out) { *static_cast<uct_pending_req_t**>(out) = each; },
        &purged);
    REQUIRE_FALSE(is_running);
    REQUIRE(purged == &request);
}

TEST_CASE_METHOD(Pair, "but not for an async handler, which may be waiting for the purger",
                 "[threads]") {
    std::atomic<bool> is_running = false;
    std::atomic<bool> has_destroyed = false;
    to.on(
        1,
        [&](char*, std::size_t, unsigned) {
            is_running = true;
            run_until({}, [&] { return has_destroyed.load(); });
            is_running = false;
            return UCS_OK;
        },
        UCT_CB_FLAG_ASYNC);
    uct_ep_h unused = to.connect(nullptr);
    send({&from}, endpoint, "wait", 1);
    run_until({}, [&] { return is_running.load(); });
    uct_ep_destroy(unused);
    CHECK(is_running);
    has_destroyed = true;
    to.close();
}

TEST_CASE_METHOD(Pair, "the armed descriptor wakes for a message, whoever reads the wire first",
                 "[threads]") {
    for (std::size_t round = 0; round < 20; ++round) {
        const int descriptor = arm(to);
        std::this_thread::sleep_for(std::chrono::milliseconds(round % 2 * 10));
        send({&from}, endpoint, numbered(round, 8));
        std::this_thread::sleep_for(std::chrono::milliseconds(round % 4 / 2 * 10));
        while (to.received.size() <= round) {
            REQUIRE(becomes_readable(descriptor));
            arm(to);
        }
    }
    flush(both, endpoint);
    run_until({}, [&] { return !becomes_readable(arm(to), 50); });
    REQUIRE(is_stream(to.received, 8));
}

TEST_CASE_METHOD(Pair, "a flush that ends in the background wakes the descriptor and then runs") {
    Completion flushed;
    int descriptor = -1;
    do {
        descriptor = arm(from);
        send({}, endpoint, "message");
    } while (uct_ep_flush(endpoint, 0, &flushed) != UCS_INPROGRESS);
    flush({&to}, from.connect(to));

    REQUIRE(becomes_readable(descriptor));
    REQUIRE(flushed.calls == 0);
    run_until({}, [&] { return uct_iface_event_arm(from.interface, UCT_EVENT_RECV) != UCS_OK; });
    run_until({&from}, [&] { return flushed.calls != 0; });
    REQUIRE(flushed.status == UCS_OK);
}

TEST_CASE_METHOD(Pair, "a check passes while the peer lives, and fails once it has left") {
    Completion alive;
    REQUIRE(uct_ep_check(endpoint, 0, &alive) == UCS_INPROGRESS);
    run_until({&from}, [&] { return alive.calls != 0; });
    REQUIRE(alive.status == UCS_OK);

    to.close();
    run_until({&from}, [&] {
        uct_ep_check(endpoint, 0, nullptr);
        return !from.errors.empty();
    });
    REQUIRE(from.errors == decltype(from.errors){{endpoint, UCS_ERR_ENDPOINT_TIMEOUT}});
    REQUIRE(try_send(endpoint, "too late") == UCS_ERR_ENDPOINT_TIMEOUT);
    REQUIRE(uct_ep_am_short(endpoint, 0, 0, nullptr, 0) == UCS_ERR_ENDPOINT_TIMEOUT);
    REQUIRE(uct_ep_check(endpoint, 0, nullptr) == UCS_ERR_ENDPOINT_TIMEOUT);
    REQUIRE(uct_ep_flush(endpoint, 0, nullptr) == UCS_ERR_ENDPOINT_TIMEOUT);
    REQUIRE(uct_ep_flush(endpoint, UCT_FLUSH_FLAG_CANCEL, nullptr) == UCS_OK);
}

TEST_CASE_METHOD(Pair, "a receiver that never progresses holds its sender back", "[threads]") {
    constexpr std::size_t size = 4000;
    std::size_t count = 0;
    // The receiver's thread acknowledges all that is sent, so only back-pressure ends this.
    for (std::size_t more = 1; more != 0; count += more) {
        more = fill_window(endpoint, size, count);
        flush({&from}, endpoint);
        REQUIRE(count * size < 32 << 20);
    }
    send(both, endpoint, numbered(count, size));
    receive(count + 1);
    REQUIRE(is_stream(to.received, size));
    REQUIRE(from.errors.empty());
}
