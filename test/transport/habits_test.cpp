// What real programs do to a transport: threads, re-entry, signals, forks and sudden ends.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>

#include "node.hpp"

using namespace ucshim::test;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

std::set<int> open_descriptors() {
    std::set<int> found;
    for (int descriptor = 0; descriptor < 1024; ++descriptor) {
        if (fcntl(descriptor, F_GETFD) >= 0) {
            found.insert(descriptor);
        }
    }
    return found;
}

/// How often our background threads have gone to sleep.
long background_sleeps() {
    long total = 0;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::ifstream status(task.path() / "status");
        std::string word;
        if (status >> word >> word && word == "ucshim") {
            while (status >> word && word != "voluntary_ctxt_switches:") {
            }
            total += status >> word ? std::stol(word) : 0;
        }
    }
    return total;
}

std::ptrdiff_t threads_in_process() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// A peer that answers in the background until it is killed.
void idle_peer(Child& parent) {
    const Node node;
    parent.tell(node.addresses());
    parent.hear<char>();
}

}  // namespace

TEST_CASE("threads may send and progress at once", "[threads]") {
    constexpr std::size_t thread_count = 3;
    constexpr std::size_t count = 3000;
    constexpr std::size_t size = 300;
    Node from({.thread_mode = UCS_THREAD_MODE_MULTI});
    Node to({.thread_mode = UCS_THREAD_MODE_MULTI});
    std::array<std::vector<std::string>, thread_count> streams;
    std::atomic<std::size_t> total = 0;
    for (std::uint8_t id = 0; id < thread_count; ++id) {
        const auto collect = [&, id](char* data, std::size_t length, unsigned) {
            streams.at(id).emplace_back(data, length);
            ++total;
            return UCS_OK;
        };
        to.on(id, collect, id == 0 ? UCT_CB_FLAG_ASYNC : 0);
    }
    uct_ep_h shared = from.connect(to);
    const auto progress_until = [&](const std::function<bool()>& done) {
        run_until({}, [&] {
            while (uct_iface_progress(from.interface) + uct_iface_progress(to.interface) != 0) {
            }
            return done();
        });
    };
    {
        std::vector<std::jthread> threads;
        for (std::uint8_t id = 0; id < thread_count; ++id) {
            threads.emplace_back([&, id] {
                for (std::size_t index = 0; index < count; ++index) {
                    const std::string message = numbered(index, size);
                    if (try_send(shared, message, id) != UCS_OK) {
                        progress_until([&] { return try_send(shared, message, id) == UCS_OK; });
                    }
                    if (index % 500 == 0) {
                        uct_ep_destroy(from.connect(to));
                        std::this_thread::sleep_for(5ms);
                    }
                }
                progress_until([&] { return total == thread_count * count; });
            });
        }
    }
    for (const auto& stream : streams) {
        REQUIRE(stream.size() == count);
        REQUIRE(is_stream(stream, size));
    }
}

TEST_CASE("other threads may set handlers and switch progress while messages arrive", "[threads]") {
    struct Counts {
        std::atomic<std::size_t> first = 0;
        std::atomic<std::size_t> second = 0;
    };
    static Counts counts;
    static std::atomic<bool> was_mismatched;
    counts.first = counts.second = 0;
    // Each checks that it got its own argument.
    const uct_am_callback_t count_first = [](void* count, void*, std::size_t, unsigned) {
        count == &counts.first ? void(++counts.first) : void(was_mismatched = true);
        return UCS_OK;
    };
    const uct_am_callback_t count_second = [](void* count, void*, std::size_t, unsigned) {
        count == &counts.second ? void(++counts.second) : void(was_mismatched = true);
        return UCS_OK;
    };
    Node from;
    Node to({.thread_mode = UCS_THREAD_MODE_MULTI});
    uct_ep_h endpoint = from.connect(to);
    check(uct_iface_set_am_handler(to.interface, 1, count_first, &counts.first, 0));

    std::size_t sent = 0;
    {
        const auto meddle = [&](const std::stop_token& stop, unsigned flag,
                                uct_am_callback_t handler, void* argument) {
            while (!stop.stop_requested()) {
                uct_iface_progress_disable(to.interface, flag);
                uct_iface_set_am_handler(to.interface, 1, handler, argument, 0);
                uct_iface_set_am_tracer(to.interface, nullptr, nullptr);
                std::this_thread::sleep_for(20us);
                uct_iface_progress_enable(to.interface, flag | UCT_PROGRESS_THREAD_SAFE);
                std::this_thread::sleep_for(20us);
            }
        };
        const std::jthread first(meddle, UCT_PROGRESS_SEND, count_first, &counts.first);
        const std::jthread second(meddle, UCT_PROGRESS_RECV, count_second, &counts.second);
        for (; (counts.first < 3000 || counts.second < 3000) && !was_mismatched; ++sent) {
            send({&from, &to}, endpoint, "message", 1);
            if (sent % 50 == 0) {
                to.progress();
            }
        }
    }
    REQUIRE_FALSE(was_mismatched);
    run_until({&from, &to}, [&] { return counts.first + counts.second == sent; });
}

TEST_CASE("the interfaces of a worker share its threads, and each is served", "[threads]") {
    Node peer;
    Node first;
    const std::ptrdiff_t threads = threads_in_process();
    std::deque<Node> others;
    while (others.size() < 8) {
        others.emplace_back(Node::Options{.beside = &first});
    }
    REQUIRE(threads_in_process() <= threads);

    // Nothing progresses this worker: each acknowledgement, async call and held message is the
    // work of its threads.
    std::atomic<std::size_t> heard = 0;
    const auto count = [&](char*, std::size_t, unsigned) {
        ++heard;
        return UCS_OK;
    };
    std::vector<uct_ep_h> endpoints;
    for (Node& node : others) {
        node.on(1, count, UCT_CB_FLAG_ASYNC);
        send({&peer}, peer.connect(node), "async", 1);
        flush({}, endpoints.emplace_back(node.connect(peer)));
    }
    run_until({&peer}, [&] { return heard == others.size(); });
    first.close();
    constexpr std::size_t burst = 7;
    for (uct_ep_h endpoint : endpoints) {
        for (std::size_t index = 0; index < burst; ++index) {
            check(uct_ep_am_short(endpoint, 0, 0, nullptr, 0));
        }
    }
    run_until({&peer}, [&] { return peer.received.size() == burst * others.size(); });
    others.clear();
}

TEST_CASE("callbacks may send, destroy their endpoint and close their interface", "[threads]") {
    Node left;
    Node right;
    uct_ep_h there = left.connect(right);
    uct_ep_h back = right.connect(left);
    flush({&left, &right}, there);
    flush({&left, &right}, back);

    SECTION("a handler answers, destroys, and closes") {
        right.on(0, [&](char*, std::size_t, unsigned) {
            check(try_send(back, "answer"));
            uct_ep_destroy(back);
            right.close();
            return UCS_OK;
        });
        send({}, there, "question");
        send({}, there, "never heard");
        run_until({&left, &right}, [&] { return !left.received.empty(); });
        REQUIRE(left.received == std::vector<std::string>{"answer"});
    }
    SECTION("a pending request destroys its endpoint") {
        bool ran = false;
        Request request([&] {
            check(try_send(there, "last"));
            uct_ep_destroy(there);
            ran = true;
            return UCS_OK;
        });
        const std::size_t count = queue_behind_full_window(there, request);
        run_until({&left, &right}, [&] { return right.received.size() > count; });
        REQUIRE(ran);
        REQUIRE(right.received.back() == "last");
    }
    SECTION("a completion that a destroy runs closes") {
        struct Closer : uct_completion_t {
            Node* node;
        } closer{{[](uct_completion_t* self) { static_cast<Closer*>(self)->node->close(); }, 1},
                 &left};
        REQUIRE(uct_ep_check(there, 0, &closer) == UCS_INPROGRESS);
        uct_ep_destroy(there);
        REQUIRE(left.interface == nullptr);
    }
    SECTION("another thread does not overtake a request that is being served") {
        std::optional<ucs_status_t> overtaking;
        Request request([&] {
            std::thread([&] { overtaking = try_send(there, "overtaking"); }).join();
            return try_send(there, "in turn");
        });
        queue_behind_full_window(there, request);
        run_until({&left, &right}, [&] { return overtaking.has_value(); });
        REQUIRE(overtaking == UCS_ERR_NO_RESOURCE);
    }
    SECTION("an error handler destroys its endpoint and closes") {
        left.on_error = [&](uct_ep_h failed) {
            uct_ep_destroy(failed);
            left.close();
        };
        right.close();
        send({}, there, "to no one");
        run_until({&left}, [&] { return left.interface == nullptr; });
        REQUIRE(left.errors.size() == 1);
    }
}

TEST_CASE("a storm of signals interrupts nothing, and none goes to our threads") {
    Child child([](Child&) {
        static std::atomic<int> taken = 0;
        struct sigaction action {};
        action.sa_handler = [](int) {
            std::array<char, 16> name{};
            pthread_getname_np(pthread_self(), name.data(), name.size());
            std::strcmp(name.data(), "ucshim") == 0 ? std::abort() : void(++taken);
        };
        sigaction(SIGALRM, &action, nullptr);
        const itimerval often{{0, 100}, {0, 100}};
        setitimer(ITIMER_REAL, &often, nullptr);

        Node from;
        Node to;
        uct_ep_h endpoint = from.connect(to);
        std::size_t count = 0;
        for (; count < 2000 || taken < 200; ++count) {
            send({&from, &to}, endpoint, numbered(count, 1000));
        }
        from.close();
        run_until({&to}, [&] { return to.received.size() == count; });
        check(is_stream(to.received, 1000) ? UCS_OK : UCS_ERR_IO_ERROR);
    });
    const int status = child.wait();
    INFO(child.log());
    REQUIRE(status == 0);
}

TEST_CASE("descriptors close on exec, and do not grow with peers") {
    Child peer(idle_peer);
    const auto theirs = peer.hear<Addresses>();
    const Node first;  // Stock UCX opens its own for good.
    const std::set<int> before = open_descriptors();
    Node node;
    const std::set<int> opened = open_descriptors();
    REQUIRE(opened.size() > before.size());
    for (const int descriptor : opened) {
        CHECK((before.contains(descriptor) || (fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0));
    }
    flush({&node}, node.connect(&theirs));
    flush({&node}, node.connect(first));
    REQUIRE(open_descriptors() == opened);
}

TEST_CASE("a forked child that exits or execs leaves its parent's connections alone") {
    Node from;
    Node to;
    uct_ep_h endpoint = from.connect(to);
    send({&from, &to}, endpoint, numbered(0, 100));
    REQUIRE(Child([](Child&) {}).wait() == 0);
    const auto clean_up = [&](Child&) {
        check(uct_ep_flush(endpoint, 0, nullptr));
        uct_ep_destroy(endpoint);
        from.progress();
        from.close();
        to.close();
    };
    REQUIRE(Child(clean_up).wait() == 0);
    REQUIRE(Child([](Child&) { execlp("true", "true", nullptr); }).wait() == 0);
    send({&from, &to}, endpoint, numbered(1, 100));
    flush({&from, &to}, endpoint);
    run_until({&to}, [&] { return to.received.size() == 2; });
    REQUIRE(is_stream(to.received, 100));
    REQUIRE(from.errors.empty());
}

TEST_CASE("a fork survives pinned buffers next to our objects, which older kernels hide") {
    const Node node;
    const auto advise_neighbours = [&](int advice) {
        const auto page = static_cast<std::uintptr_t>(getpagesize());
        for (const void* ours :
             {static_cast<void*>(node.interface), static_cast<void*>(node.domain)}) {
            const std::uintptr_t neighbour = reinterpret_cast<std::uintptr_t>(ours) - 1;
            REQUIRE(madvise(reinterpret_cast<void*>(neighbour / page * page), page, advice) == 0);
        }
    };
    advise_neighbours(MADV_DONTFORK);
    const pid_t child = fork();
    if (child == 0) {
        _exit(0);
    }
    advise_neighbours(MADV_DOFORK);
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
}

TEST_CASE("a process that exits without closing still sends and acknowledges what it owes") {
    Child child([](Child& parent) {
        Node node;
        parent.tell(node.addresses());
        const auto theirs = parent.hear<Addresses>();
        uct_ep_h endpoint = node.connect(&theirs);
        run_until({&node}, [&] { return !node.received.empty(); });
        for (std::size_t index = 0; index < 100; ++index) {
            send({&node}, endpoint, numbered(index, 8));
        }
        std::exit(0);
    });
    const auto theirs = child.hear<Addresses>();
    Node node;
    child.tell(node.addresses());
    uct_ep_h endpoint = node.connect(&theirs);
    send({&node}, endpoint, "hello");
    REQUIRE(child.wait() == 0);

    flush({&node}, endpoint);
    run_until({&node}, [&] { return node.received.size() == 100; });
    REQUIRE(is_stream(node.received, 8));
    REQUIRE(node.errors.empty());
}

TEST_CASE("a killed peer gives one error, after each completion has been called once") {
    Child peer(idle_peer);
    const auto theirs = peer.hear<Addresses>();
    const Variable timeout("UCX_UD_TIMEOUT", "1s");
    Node node;
    uct_ep_h endpoint = node.connect(&theirs);
    flush({&node}, endpoint);
    peer.signal(SIGKILL);
    peer.wait();

    std::array<Completion, 3> completions;
    for (Completion& completion : completions) {
        REQUIRE(try_send(endpoint, "to no one") == UCS_OK);
        REQUIRE(uct_ep_flush(endpoint, 0, &completion) == UCS_INPROGRESS);
    }
    node.on_error = [&](uct_ep_h) { REQUIRE(completions.back().calls == 1); };
    run_until({&node}, [&] { return !node.errors.empty(); });
    uct_ep_destroy(endpoint);
    node.progress();
    REQUIRE(node.errors == decltype(node.errors){{endpoint, UCS_ERR_ENDPOINT_TIMEOUT}});
    for (const Completion& completion : completions) {
        CHECK(completion.calls == 1);
        CHECK(completion.status == UCS_ERR_ENDPOINT_TIMEOUT);
    }
}

TEST_CASE("timers run though every poll is busy with a request that cannot finish") {
    Child peer(idle_peer);
    const auto theirs = peer.hear<Addresses>();
    Node other;
    const Variable timeout("UCX_UD_TIMEOUT", "1s");
    Node node;
    uct_ep_h doomed = node.connect(&theirs);
    uct_ep_h stuck = node.connect(other);
    flush({&node, &other}, doomed);
    flush({&node, &other}, stuck);
    Request request([&] { return node.errors.empty() ? UCS_ERR_NO_RESOURCE : UCS_OK; });
    const std::size_t ahead = queue_behind_full_window(stuck, request);
    run_until({&node, &other}, [&] { return other.received.size() == ahead; });
    peer.signal(SIGKILL);
    peer.wait();

    REQUIRE(try_send(doomed, "to no one") == UCS_OK);
    run_until({&node}, [&] { return !node.errors.empty(); });
    CHECK(node.errors.front().first == doomed);
    flush({&node, &other}, stuck);
}

TEST_CASE("a lost peer that no one handles ends the process, and names the peer") {
    Child peer(idle_peer);
    const auto theirs = peer.hear<Addresses>();
    Child survivor([&](Child& parent) {
        const Variable timeout("UCX_UD_TIMEOUT", " 1000 MS");
        Node node({.handles_errors = false});
        uct_ep_h endpoint = node.connect(&theirs);
        flush({&node}, endpoint);
        parent.tell('c');
        parent.hear<char>();
        send({&node}, endpoint, "to no one");
        run_until({&node}, [] { return false; });
    });
    survivor.hear<char>();
    peer.signal(SIGKILL);
    peer.wait();
    survivor.tell('k');
    const int status = survivor.wait();
    CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT));
    CHECK_THAT(survivor.log(), Contains("pid "));
    if (transport_name() == "udp") {
        CHECK_THAT(survivor.log(), Contains("has ended"));
    } else {
        CHECK_THAT(survivor.log(), Contains("answered before") && Contains("resends") &&
                                       Contains("UCX_UD_TIMEOUT=1s"));
    }
}

TEST_CASE("a job that is stopped for longer than the timeout goes on") {
    Child peer(idle_peer);
    const auto theirs = peer.hear<Addresses>();
    Child sender([&](Child& parent) {
        const Variable timeout("UCX_UD_TIMEOUT", "2s");
        Node node({.handles_errors = false});
        uct_ep_h endpoint = node.connect(&theirs);
        flush({&node}, endpoint);
        parent.tell('c');
        parent.hear<char>();
        send({&node}, endpoint, "unanswered during the pause");
        raise(SIGSTOP);
        flush({&node}, endpoint);
    });
    sender.hear<char>();
    peer.signal(SIGSTOP);
    sender.tell('s');
    sender.wait_until_stopped();
    std::this_thread::sleep_for(2500ms);
    sender.signal(SIGCONT);
    std::this_thread::sleep_for(50ms);
    peer.signal(SIGCONT);
    const int status = sender.wait();
    INFO(sender.log());
    REQUIRE(status == 0);
}

TEST_CASE("an idle interface does not wake, and still answers") {
    Node from;
    Node to;
    const Node unused({.beside = &to});
    uct_ep_h endpoint = from.connect(to);
    send({&from, &to}, endpoint, "first");
    flush({&from, &to}, endpoint);
    REQUIRE(background_sleeps() > 0);
    run_until({}, [] {
        const long before = background_sleeps();
        std::this_thread::sleep_for(1s);
        return background_sleeps() == before;
    });
    send({}, endpoint, "second");
    flush({}, endpoint);
    run_until({&to}, [&] { return to.received.size() == 2; });
}

TEST_CASE("100,000 endpoints of one interface connect and carry a message each") {
    constexpr std::size_t count = 100'000;
    Node from;
    Node to;
    const Addresses theirs = to.addresses();
    std::vector<uct_ep_h> endpoints;
    for (std::size_t index = 0; index < count; ++index) {
        endpoints.push_back(from.connect(&theirs));
        to.progress();
        from.progress();
    }
    for (uct_ep_h endpoint : endpoints) {
        send({&from, &to}, endpoint, "one");
        to.progress();
        from.progress();
    }
    run_until({&from, &to}, [&] { return to.received.size() >= count; });
    run_until({&from, &to}, [&] { return uct_iface_flush(from.interface, 0, nullptr) == UCS_OK; });
    REQUIRE(to.received.size() == count);
    REQUIRE(from.errors.empty());
}
