#include "transport/scheduling_policy.hpp"

#include <catch2/catch.hpp>

using namespace std::chrono_literals;
using namespace ucshim;
using transport::CpuUsage;
using Policy = transport::SchedulingPolicy;

namespace {

/// An application and a background thread, in virtual time.
struct Story {
    /// What the application does until the next wake-up.
    enum Activity { communicates, shares_a_core, computes, sleeps, starves };

    Story() {
        policy.on_use();
        pass(communicates);
        pass(communicates);
    }

    void pass(Activity activity) {
        const Duration elapsed = plan.next_wake_up - std::exchange(now, plan.next_wake_up);
        if (activity == communicates || activity == shares_a_core) {
            policy.on_poll();
            policy.on_use();
            policy.on_nothing_held(now);
        }
        usage.run += activity == communicates || activity == computes ? elapsed
                     : activity == shares_a_core                      ? elapsed / 3
                                                                      : Duration{};
        usage.sleeps += activity == sleeps ? 1 : 0;
        wake_up();
    }
    void pass(Activity activity, Duration duration) {
        for (const Time end = now + duration; now < end;) {
            pass(activity);
        }
    }
    void wake_up() {
        plan = policy.on_wake_up(now, [this] { return usage; });
        is_parked = false;
        if (plan.sends_held) {
            policy.on_served(now);
            is_parked = policy.next_wake_up(plan, now, never) == never;
        }
    }
    Duration interval() const { return plan.next_wake_up - now; }

    /// Polls in vain every microsecond, and counts the yields, each of which takes `yield_time`.
    int yields_in(Duration duration, Duration yield_time, const void* poller = &first_thread) {
        int yields = 0;
        for (const Time end = now + duration; now < end; now += 1us) {
            if (policy.may_yield(traffic) && policy.should_yield(traffic, poller, now)) {
                policy.on_yield(now, now + yield_time);
                now += yield_time;
                ++yields;
            }
        }
        return yields;
    }

    static constexpr char first_thread = 0;
    Policy policy;
    Time now{1h};
    Policy::Plan plan{.next_wake_up = now};
    CpuUsage usage{.run = 1h};
    bool is_parked = false;
    std::uint64_t traffic = 0;
};

}  // namespace

TEST_CASE_METHOD(Story, "the poll interval grows only while the application stays in the library") {
    for (const Time start = now - Policy::min_poll_interval; now < start + 1s; pass(communicates)) {
        REQUIRE_FALSE(plan.takes_over);
        REQUIRE(interval() >= Policy::min_poll_interval);
        REQUIRE(interval() <= std::max(Policy::min_poll_interval, (now - start) / 4));
    }
    CHECK(interval() == Policy::max_poll_interval);
    pass(computes);
    pass(communicates);
    CHECK(interval() == Policy::min_poll_interval);
}

TEST_CASE_METHOD(Story, "the thread takes over from an application that computes or sleeps") {
    pass(GENERATE(computes, sleeps));
    CHECK(plan.takes_over);
    pass(communicates);
    CHECK_FALSE(plan.takes_over);
}

TEST_CASE_METHOD(Story, "it leaves the core to one that is starved of it, but not for ever") {
    pass(starves, Policy::max_starvation - Policy::min_poll_interval);
    CHECK_FALSE(plan.takes_over);
    pass(starves);
    CHECK(plan.takes_over);
}

TEST_CASE_METHOD(Story, "it wakes seldom while the application has less than half a core") {
    pass(shares_a_core, 30ms);
    CHECK(interval() == Policy::max_poll_interval);
    pass(computes);
    CHECK(interval() == Policy::min_poll_interval);
}

TEST_CASE_METHOD(Story,
                 "an event-driven application only has its timers run, until it stays away") {
    CHECK_FALSE(policy.on_sleep(never));
    pass(communicates, 1s);
    REQUIRE(policy.on_sleep(never));
    policy.on_poll();
    wake_up();
    CHECK((plan.takes_over && !plan.wakes_for_packets));
    CHECK(policy.next_wake_up(plan, now, now + 1us) == now + Policy::min_poll_interval);
    CHECK_FALSE(policy.on_sleep(now + 1us));
    CHECK(policy.next_wake_up(plan, now, never) == now + Policy::max_poll_interval);
    CHECK_FALSE(policy.on_sleep(now + Policy::max_poll_interval));
    CHECK(policy.on_sleep(now + 1ms));

    pass(sleeps, Policy::max_starvation);
    CHECK(plan.wakes_for_packets);
}

TEST_CASE_METHOD(Story, "an unused interface is parked, and only its first use wakes the thread") {
    pass(computes, Policy::park_after - Policy::min_poll_interval);
    CHECK_FALSE(is_parked);
    pass(computes);
    REQUIRE(is_parked);

    policy.on_poll();  // Polling that finds nothing is not use.
    wake_up();
    REQUIRE(is_parked);
    CHECK(plan.takes_over);
    CHECK(policy.on_use());
    CHECK_FALSE(policy.on_use());
}

TEST_CASE_METHOD(Story, "the hold timer stays ahead of a busy sender, at few system calls") {
    Time timer = never;
    int settings = 0;
    for (const Time end = now + 100ms; now < end; now += 10us) {
        REQUIRE(timer > now);
        if (policy.on_holding(now)) {
            timer = policy.review(true);
            ++settings;
        }
        REQUIRE(timer <= now + Policy::max_hold);
    }
    CHECK(settings <= 100ms / (Policy::max_hold / 2));

    while (!policy.on_nothing_held(now)) {
        now += 10us;
    }
    CHECK(now < timer);
    CHECK(policy.review(true) == never);
    CHECK(policy.on_holding(now));
}

TEST_CASE_METHOD(Story, "held messages are sent without taking over") {
    GENERATE(true, false) ? policy.on_hold_timer() : void(policy.on_holding(now));
    policy.on_poll();
    wake_up();
    CHECK(plan.sends_held);
    CHECK_FALSE(plan.takes_over);
}

TEST_CASE_METHOD(Story, "every hold is reviewed while the thread cannot preempt the sender") {
    REQUIRE(policy.on_holding(now));
    policy.review(false);
    REQUIRE(policy.on_holding(now));
    policy.review(true);
    CHECK_FALSE(policy.on_holding(now));
}

TEST_CASE_METHOD(Story, "an application that holds nothing is reviewed too, but seldom") {
    policy.review(true);
    CHECK_FALSE(policy.on_nothing_held(now + 1ms));
    CHECK(policy.on_nothing_held(now + 10ms));
}

TEST_CASE_METHOD(Story, "a waiting thread yields often only while others take the core") {
    CHECK(yields_in(1ms, 1us) == 0);
    ++traffic;
    CHECK(yields_in(10us, 1us) == 0);
    CHECK(yields_in(10ms, 99us) >= 90);
    CHECK(yields_in(10ms, 1us) <= 30);

    yields_in(1s, 1us);
    CHECK_FALSE(policy.may_yield(traffic));
    CHECK(policy.may_yield(++traffic));
}

TEST_CASE_METHOD(Story, "no thread yields once two have polled") {
    ++traffic;
    REQUIRE(yields_in(1ms, 99us) != 0);
    CHECK(yields_in(1ms, 99us, this) == 0);
    ++traffic;
    CHECK(yields_in(1ms, 99us) == 0);
}
