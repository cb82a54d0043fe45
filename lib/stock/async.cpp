#include "stock/async.hpp"

#include "base/event_fd.hpp"
#include "base/thread.hpp"
#include "stock/registry.hpp"
#include "stock/stock.hpp"

// Only stock UCX has these, so our public headers leave them out.
extern "C" {
ucs_status_t ucs_async_set_event_handler(ucs_async_mode_t mode, int event_fd,
                                         ucs_event_set_types_t events,
                                         void (*callback)(int, ucs_event_set_types_t, void*),
                                         void* argument, ucs_async_context_t* async);
ucs_status_t ucs_async_remove_handler(int id, int sync);
}

namespace ucshim::stock {
namespace {

using Contexts = Registry<AsyncContext>;

struct Call {
    void (*callback)(void*);
    void* argument;
};

class StockWatch final : public Watch {
public:
    StockWatch(ucs_async_context_t* context, ucs_async_mode_t mode, int descriptor, Call call)
        : descriptor_(descriptor), call_(call) {
        const auto on_event = [](int, ucs_event_set_types_t, void* self) {
            const Call& due = static_cast<StockWatch*>(self)->call_;
            due.callback(due.argument);
        };
        const ucs_status_t status = UCSHIM_STOCK(ucs, ucs_async_set_event_handler)(
            mode, descriptor, UCS_EVENT_SET_EVREAD, on_event, this, context);
        if (status != UCS_OK) {
            fail(status, "stock UCX's async context refused descriptor {}", descriptor);
        }
    }

    ~StockWatch() override { UCSHIM_STOCK(ucs, ucs_async_remove_handler)(descriptor_, /*sync=*/1); }

private:
    int descriptor_;
    Call call_;
};

class StockContext final : public AsyncContext {
public:
    StockContext(ucs_async_context_t* handle, ucs_async_mode_t mode)
        : handle_(handle), mode_(mode) {}

    std::unique_ptr<Watch> watch(int descriptor, void (*callback)(void*), void* argument) override {
        return std::make_unique<StockWatch>(handle_, mode_, descriptor, Call{callback, argument});
    }

private:
    ucs_async_context_t* handle_;
    ucs_async_mode_t mode_;
};

/// The watches of a context of ours. Its thread shares this, because a callback may end the last
/// watch, and the context.
class OwnLoop {
public:
    /// These two wait for a callback that runs on another thread.
    void add(int descriptor, Call& call) {
        const std::unique_lock lock = lock_first();
        check_errno(watched_.add(descriptor, &call), "epoll_ctl");
    }
    void remove(int descriptor) {
        const std::unique_lock lock = lock_first();
        watched_.remove(descriptor);
    }

    void run() {
        while (!sleep_until(never, stop_.descriptor(), watched_.descriptor()).front()) {
            while (const unsigned count = waiting_) {
                waiting_.wait(count);
            }
            // One at a time, and under the lock, so that no watch is called after its end.
            const std::lock_guard lock(mutex_);
            std::array<epoll_event, 1> room;
            for (const epoll_event& event : watched_.ready(room)) {
                const Call call = *static_cast<Call*>(event.data.ptr);
                call.callback(call.argument);
            }
        }
    }
    void stop() const { stop_.signal(); }

private:
    /// Ahead of the loop, which would take the mutex back for as long as a descriptor is readable.
    std::unique_lock<std::recursive_mutex> lock_first() {
        ++waiting_;
        std::unique_lock lock(mutex_);
        --waiting_;
        waiting_.notify_all();
        return lock;
    }

    std::recursive_mutex mutex_;
    std::atomic<unsigned> waiting_ = 0;
    Epoll watched_;
    EventFd stop_;
};

/// Runs a loop for as long as it lives.
class OwnThread {
public:
    ~OwnThread() {
        loop_->stop();
        if (thread_.get_id() == std::this_thread::get_id()) {
            thread_.detach();
        } else {
            thread_.join();
        }
    }

    OwnLoop& loop() const { return *loop_; }

private:
    const std::shared_ptr<OwnLoop> loop_ = std::make_shared<OwnLoop>();
    std::thread thread_ = start_thread([loop = loop_] { loop->run(); });
};

class OwnWatch final : public Watch {
public:
    OwnWatch(std::shared_ptr<OwnThread> thread, int descriptor, Call call)
        : thread_(std::move(thread)), descriptor_(descriptor), call_(call) {
        thread_->loop().add(descriptor_, call_);
    }

    ~OwnWatch() override { thread_->loop().remove(descriptor_); }

private:
    std::shared_ptr<OwnThread> thread_;
    int descriptor_;
    Call call_;
};

class OwnContext final : public AsyncContext {
public:
    explicit OwnContext(ucs_async_mode_t mode) : mode_(mode) {
        if (mode != UCS_ASYNC_MODE_THREAD_SPINLOCK && mode != UCS_ASYNC_MODE_THREAD_MUTEX &&
            mode != UCS_ASYNC_MODE_POLL) {
            fail(UCS_ERR_UNSUPPORTED,
                 "async mode {} needs stock UCX; use a thread mode or UCS_ASYNC_MODE_POLL",
                 static_cast<int>(mode));
        }
    }

    std::unique_ptr<Watch> watch(int descriptor, void (*callback)(void*), void* argument) override {
        if (mode_ == UCS_ASYNC_MODE_POLL) {
            return nullptr;
        }
        return std::make_unique<OwnWatch>(thread_.get<OwnThread>(), descriptor,
                                          Call{callback, argument});
    }

private:
    ucs_async_mode_t mode_;
    SharedThread thread_;
};

}  // namespace

ucs_async_context_t* AsyncContext::create(ucs_async_mode_t mode) {
    ucs_async_context_t* handle = nullptr;
    if (detect().support == Support::absent) {
        const std::shared_ptr<AsyncContext> context = std::make_shared<OwnContext>(mode);
        handle = reinterpret_cast<ucs_async_context_t*>(context.get());
        Contexts::instance().add(handle, context);
        return handle;
    }
    const ucs_status_t status = UCSHIM_STOCK(ucs, ucs_async_context_create)(mode, &handle);
    if (status != UCS_OK) {
        fail(status, "stock UCX could not create an async context");
    }
    note(handle, mode);
    return handle;
}

void AsyncContext::destroy(ucs_async_context_t* handle) {
    const bool ours = static_cast<void*>(Contexts::instance().remove(handle).get()) == handle;
    if (!ours) {
        UCSHIM_STOCK(ucs, ucs_async_context_destroy)(handle);
    }
}

void AsyncContext::note(ucs_async_context_t* handle, ucs_async_mode_t mode) {
    Contexts::instance().add(handle, std::make_shared<StockContext>(handle, mode));
}

void AsyncContext::forget(ucs_async_context_t* handle) {
    Contexts::instance().remove(handle);
}

std::shared_ptr<AsyncContext> AsyncContext::find(ucs_async_context_t* handle) {
    return Contexts::instance().find(handle);
}

}  // namespace ucshim::stock
