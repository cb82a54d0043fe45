#include "stock/worker.hpp"

#include <sys/eventfd.h>

#include <atomic>
#include <catch2/catch.hpp>
#include <optional>
#include <thread>

#include "base/descriptor.hpp"
#include "stock/stock.hpp"

namespace ucshim::stock {
namespace {

struct OwnWorker {
    explicit OwnWorker(ucs_async_mode_t mode = UCS_ASYNC_MODE_THREAD_MUTEX)
        : async(AsyncContext::create(mode)), handle(create_worker(async, UCS_THREAD_MODE_MULTI)) {}
    ~OwnWorker() {
        destroy_worker(handle);
        AsyncContext::destroy(async);
    }

    ucs_async_context_t* async;
    uct_worker_h handle;
};

unsigned report_number(void* number) {
    return *static_cast<unsigned*>(number);
}

TEST_CASE("without stock UCX, none of its symbols is found") {
    CHECK(current().support == Support::absent);
    CHECK_FALSE(passes_through());
    CHECK(find_symbol(Library::uct, "uct_md_query") == nullptr);
    CHECK(UCSHIM_STOCK(uct, uct_md_query)(nullptr, nullptr) == UCS_ERR_UNSUPPORTED);
}

TEST_CASE("the table has one row for each release, in order") {
    CHECK(own_release.minor == 13);
    for (std::size_t row = 1; row < releases.size(); ++row) {
        CHECK(releases[row].minor == releases[row - 1].minor + 1);
    }
}

TEST_CASE("progress calls the hooks that are alive, however many") {
    const OwnWorker worker;
    unsigned one = 1;
    std::array<std::optional<ProgressHook>, 20> hooks;
    CHECK(uct_worker_progress(worker.handle) == 0);
    for (auto& hook : hooks) {
        hook.emplace(worker.handle, &report_number, &one);
    }
    CHECK(uct_worker_progress(worker.handle) == 20);

    hooks[7].reset();
    CHECK(uct_worker_progress(worker.handle) == 19);
    unsigned hundred = 100;
    hooks[7].emplace(worker.handle, &report_number, &hundred);
    CHECK(uct_worker_progress(worker.handle) == 119);
}

TEST_CASE("a progress hook may end itself") {
    const OwnWorker worker;
    std::optional<ProgressHook> hook;
    const auto end_hook = [](void* self) {
        static_cast<decltype(hook)*>(self)->reset();
        return 1U;
    };
    hook.emplace(worker.handle, end_hook, &hook);
    CHECK(uct_worker_progress(worker.handle) == 1);
    CHECK(uct_worker_progress(worker.handle) == 0);
}

TEST_CASE("an async hook runs on another thread, and may end itself") {
    const OwnWorker worker;
    struct State {
        Descriptor event{eventfd(0, 0), "eventfd"};
        std::optional<AsyncHook> hook;
        std::atomic<std::thread::id> caller;
    } state;
    const auto answer = [](void* argument) {
        auto& shared = *static_cast<State*>(argument);
        shared.hook.reset();
        shared.caller = std::this_thread::get_id();
    };
    state.hook.emplace(worker.handle, state.event.get(), answer, &state);

    eventfd_write(state.event.get(), 1);
    while (state.caller == std::thread::id()) {
        std::this_thread::yield();
    }
    CHECK(state.caller != std::this_thread::get_id());
}

TEST_CASE("ending an async hook waits for its call") {
    const OwnWorker worker;
    const Descriptor ringing(eventfd(1, 0), "eventfd");
    std::atomic<unsigned> edges = 0;  // odd during a call
    const auto linger = [](void* counter) {
        ++*static_cast<decltype(edges)*>(counter);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        ++*static_cast<decltype(edges)*>(counter);
    };
    {
        const AsyncHook hook(worker.handle, ringing.get(), linger, &edges);
        while (edges == 0) {
            std::this_thread::yield();
        }
    }
    CHECK(edges % 2 == 0);
}

TEST_CASE("what needs stock UCX is refused by name") {
    CHECK_THROWS_WITH(AsyncContext::create(UCS_ASYNC_MODE_SIGNAL),
                      Catch::Contains("needs stock UCX"));
    uct_worker_t stranger{};
    CHECK_THROWS_WITH(ProgressHook(&stranger, &report_number, nullptr),
                      Catch::Contains("uct_worker_create"));
}

}  // namespace
}  // namespace ucshim::stock
