#include "stock/worker.hpp"

#include <cstddef>

#include "base/guard.hpp"
#include "stock/old_abi.hpp"
#include "stock/registry.hpp"
#include "stock/stock.hpp"

// Only stock UCX has these, so our public headers leave them out.
extern "C" {
void uct_worker_progress_register_safe(uct_worker_h worker, ucs_callback_t callback, void* argument,
                                       unsigned flags, uct_worker_cb_id_t* id);
void uct_worker_progress_unregister_safe(uct_worker_h worker, uct_worker_cb_id_t* id);
}

namespace ucshim::stock {

/// What the worker really calls. It lasts as long as the worker does, because stock UCX may call
/// once more after being told to stop.
struct ProgressSlot {
    unsigned (*const callback)(void*);
    /// The slot's own address while it is free.
    std::atomic<void*> argument;
    const std::unique_ptr<ProgressSlot> next;

    static unsigned run(void* self) {
        auto* slot = static_cast<ProgressSlot*>(self);
        void* argument = slot->argument.load(std::memory_order_acquire);
        return argument != slot ? slot->callback(argument) : 0;
    }
};

/// Our state for a worker of stock UCX. Without stock UCX, this is the worker itself.
class Worker {
public:
    /// Without a `stock_handle`, the worker is ours.
    Worker(uct_worker_h stock_handle, ucs_async_context_t* async)
        : handle_(stock_handle != nullptr ? stock_handle : &own_),
          async_(AsyncContext::find(async)) {
        own_.progress_q.fast_elems[0] = {.cb = &run_all, .arg = this};
    }

    ~Worker() { delete slots_.load(); }

    static std::shared_ptr<Worker> of(uct_worker_h handle) {
        auto worker = Registry<Worker>::instance().find(handle);
        if (worker == nullptr) {
            if (handle == nullptr || !is_loaded(Library::uct)) {
                fail(UCS_ERR_INVALID_PARAM, "the worker does not come from uct_worker_create");
            }
            // Stock UCX made it without passing through us.
            worker = std::make_shared<Worker>(handle, nullptr);
            Registry<Worker>::instance().add(handle, worker);
        }
        return worker;
    }

    uct_worker_h handle() const { return handle_; }
    bool is_ours() const { return handle_ == &own_; }
    AsyncContext* async() const { return async_.get(); }
    SharedThread& background_thread() { return background_thread_; }

    ProgressSlot& take_slot(unsigned (*callback)(void*), void* argument) {
        const std::lock_guard lock(mutex_);
        for (ProgressSlot* slot = slots_; slot != nullptr; slot = slot->next.get()) {
            if (slot->callback == callback && slot->argument == slot) {
                slot->argument = argument;
                return *slot;
            }
        }
        slots_ = new ProgressSlot{callback, argument, std::unique_ptr<ProgressSlot>(slots_)};
        return *slots_;
    }

private:
    static unsigned run_all(void* self) {
        unsigned events = 0;
        ProgressSlot* slot = static_cast<Worker*>(self)->slots_.load(std::memory_order_acquire);
        for (; slot != nullptr; slot = slot->next.get()) {
            events += ProgressSlot::run(slot);
        }
        return events;
    }

    uct_worker_t own_{};
    uct_worker_h handle_;
    std::shared_ptr<AsyncContext> async_;
    SharedThread background_thread_;
    std::mutex mutex_;
    /// Only ever grows at the front, so that progress can walk it without the mutex.
    std::atomic<ProgressSlot*> slots_ = nullptr;
};

uct_worker_h create_worker(ucs_async_context_t* async, ucs_thread_mode_t thread_mode) {
    uct_worker_h stock_handle = nullptr;
    if (detect().support != Support::absent && is_loaded(Library::uct)) {
        const ucs_status_t status =
            UCSHIM_STOCK(uct, uct_worker_create)(async, thread_mode, &stock_handle);
        if (status != UCS_OK) {
            fail(status, "stock UCX could not create a worker");
        }
    }
    const auto worker = std::make_shared<Worker>(stock_handle, async);
    Registry<Worker>::instance().add(worker->handle(), worker);
    return worker->handle();
}

void destroy_worker(uct_worker_h handle) {
    const auto worker = Registry<Worker>::instance().remove(handle);
    if (worker == nullptr || !worker->is_ours()) {
        finish_removing_callbacks(handle);
        UCSHIM_STOCK(uct, uct_worker_destroy)(handle);
    }
}

std::shared_ptr<SharedThread> background_thread_of(uct_worker_h worker) {
    const std::shared_ptr<Worker> owner = Worker::of(worker);
    return {owner, &owner->background_thread()};
}

ProgressHook::ProgressHook(uct_worker_h worker, unsigned (*callback)(void*), void* argument)
    : worker_(Worker::of(worker)), slot_(worker_->take_slot(callback, argument)) {
    if (!worker_->is_ours()) {
        UCSHIM_STOCK(uct, uct_worker_progress_register_safe)
        (worker, &ProgressSlot::run, &slot_, UCS_CALLBACKQ_FLAG_FAST, &id_);
    }
}

ProgressHook::~ProgressHook() {
    slot_.argument = &slot_;
    if (!worker_->is_ours()) {
        UCSHIM_STOCK(uct, uct_worker_progress_unregister_safe)(worker_->handle(), &id_);
    }
}

void ProgressSwitch::enable(unsigned flags) {
    flags_ |= flags & ~UCT_PROGRESS_THREAD_SAFE;
    apply();
}

void ProgressSwitch::disable(unsigned flags) {
    flags_ &= ~flags;
    apply();
}

void ProgressSwitch::apply() {
    if (changes_++ != 0) {
        return;
    }
    for (unsigned seen = 1; seen != 0; seen = changes_ -= seen) {
        if (flags_ == 0) {
            hook_.reset();
        } else if (!hook_) {
            guard([this] { hook_.emplace(worker_, callback_, argument_); });
        }
    }
}

AsyncHook::AsyncHook(uct_worker_h worker, int descriptor, void (*callback)(void*), void* argument) {
    if (AsyncContext* async = Worker::of(worker)->async()) {
        watch_ = async->watch(descriptor, callback, argument);
    }
}

}  // namespace ucshim::stock
