// An application that is bound to one core under SCHED_FIFO. Each case has both ends on that core,
// and never sleeps, so only a thread that preempts it can help. That needs CAP_SYS_NICE.

#include <sched.h>

#include <catch2/catch.hpp>

#include "base/error.hpp"
#include "base/spin_lock.hpp"
#include "base/time.hpp"
#include "node.hpp"

using namespace ucshim;
using namespace ucshim::test;
using namespace std::chrono_literals;

namespace {

constexpr int highest_priority = 99;

void bind_to_one_core() {
    cpu_set_t core{};
    CPU_SET(sched_getcpu(), &core);
    check_errno(sched_setaffinity(0, sizeof core, &core), "sched_setaffinity");
}

void become_realtime(int priority) {
    const sched_param parameters{priority};
    check_errno(sched_setscheduler(0, SCHED_FIFO, &parameters), "SCHED_FIFO needs CAP_SYS_NICE");
}

void compute_for(Duration duration) {
    for (const Time end = Clock::now() + duration; Clock::now() < end;) {
    }
}

void require(bool holds, const char* what) {
    if (!holds) {
        throw std::runtime_error(std::string("it is not true that ") + what);
    }
}

/// A thread that spins for one of lower priority uses the 950 ms after which Linux throttles it.
void require_little_cpu_time(const std::function<void()>& wait) {
    const std::clock_t before = std::clock();
    wait();
    require(std::clock() - before < CLOCKS_PER_SEC / 4, "waiting took little CPU time");
}

void run_on_one_core(const std::function<void()>& body) {
    Child child([&](Child&) {
        alarm(10);
        bind_to_one_core();
        body();
    });
    const int status = child.wait();
    INFO(child.log());
    REQUIRE(status == 0);
}

}  // namespace

TEST_CASE("a real-time sender's burst leaves while it computes") {
    const bool from_the_start = GENERATE(true, false);
    // No thread can be put above the highest.
    const int priority = GENERATE(1, +highest_priority);
    CAPTURE(from_the_start, priority);
    run_on_one_core([&] {
        if (from_the_start) {
            become_realtime(priority);
        }
        Node from;
        Node to;
        uct_ep_h endpoint = from.connect(to);
        flush({&from, &to}, endpoint);
        become_realtime(priority);

        // Lengths differ, so that no burst's end is foreseen.
        std::size_t sent = 0;
        for (const std::size_t burst : {10, 7, 13}) {
            for (std::size_t index = 0; index < burst; ++index) {
                check(uct_ep_am_short(endpoint, 0, sent++, nullptr, 0));
            }
            compute_for(5ms);
            while (uct_iface_progress(to.interface) != 0) {
            }
            require(to.received.size() == sent, "the whole burst has arrived");
            flush({&from, &to}, endpoint);
        }
    });
}

TEST_CASE("a real-time receiver acknowledges while it computes") {
    run_on_one_core([] {
        become_realtime(1);
        Node from;
        Node to;
        uct_ep_h endpoint = from.connect(to);
        flush({&from, &to}, endpoint);
        check(try_send(endpoint, "message"));
        const Time limit = Clock::now() + 300ms;
        while (uct_ep_flush(endpoint, 0, nullptr) != UCS_OK) {
            require(Clock::now() < limit, "the message is acknowledged");
        }
    });
}

TEST_CASE("a real-time thread that waits for the lock lets its ordinary holder run") {
    run_on_one_core([] {
        SpinLock lock;
        std::atomic<bool> is_held = false;
        std::atomic<bool> is_wanted = false;
        const std::jthread holder([&] {
            lock.lock();
            is_held = true;
            run_until({}, [&] { return is_wanted.load(); });
            lock.unlock();
        });
        run_until({}, [&] { return is_held.load(); });
        become_realtime(1);
        require_little_cpu_time([&] {
            is_wanted = true;
            lock.lock();
        });
    });
}

TEST_CASE("a real-time thread that polls lets an async handler of ordinary priority finish") {
    run_on_one_core([] {
        Node from;
        Node to;
        std::atomic<bool> is_running = false;
        std::atomic<bool> is_polling = false;
        const auto linger = [&](char*, std::size_t, unsigned) {
            is_running = true;
            run_until({}, [&] { return is_polling.load(); });
            return UCS_OK;
        };
        to.on(1, linger, UCT_CB_FLAG_ASYNC);
        uct_ep_h endpoint = from.connect(to);
        send({&from}, endpoint, "async", 1);
        run_until({}, [&] { return is_running.load(); });
        send({&from}, endpoint, "behind it");

        become_realtime(1);
        require_little_cpu_time([&] {
            is_polling = true;
            run_until({&to}, [&] { return !to.received.empty(); });
        });
    });
}
