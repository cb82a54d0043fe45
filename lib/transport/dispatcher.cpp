#include "transport/dispatcher.hpp"

#include <climits>
#include <cstdlib>
#include <mutex>

#include "base/guard.hpp"
#include "stock/old_abi.hpp"
#include "stock/peer_errors.hpp"
#include "transport/pending.hpp"

namespace ucshim::transport {
namespace {

using protocol::Delivery;
using protocol::DeliveryQueue;
using protocol::Payload;

// Past these limits a handler has to copy, so that retaining cannot pin memory out of proportion.
constexpr std::ptrdiff_t max_retained = 4096;
constexpr std::size_t max_retained_waste = 8;
constexpr std::size_t always_retainable = 16 << 10;

// Pending requests served in one dispatch. Leaves time for receiving if the window never fills.
constexpr unsigned max_requests = 4096;
// A list of deliveries that grew beyond this is freed once it has been delivered.
constexpr std::size_t max_kept_deliveries = 4096;

template <class T>
T field_or(const uct_iface_params_t& params, std::uint64_t bit, T uct_iface_params_t::*field,
           std::type_identity_t<T> otherwise) {
    return (params.field_mask & bit) != 0 ? params.*field : otherwise;
}

std::size_t user_headroom(const uct_iface_params_t& params) {
    return field_or(params, UCT_IFACE_PARAM_FIELD_RX_HEADROOM, &uct_iface_params_t::rx_headroom, 0);
}

Aligner make_aligner(const uct_iface_params_t& params) {
    if ((params.field_mask & UCT_IFACE_PARAM_FIELD_AM_ALIGN_OFFSET) != 0 &&
        (params.field_mask & UCT_IFACE_PARAM_FIELD_AM_ALIGNMENT) == 0) {
        fail(UCS_ERR_INVALID_PARAM, "am_align_offset is given without am_alignment");
    }
    return {
        field_or(params, UCT_IFACE_PARAM_FIELD_AM_ALIGNMENT, &uct_iface_params_t::am_alignment, 1),
        field_or(params, UCT_IFACE_PARAM_FIELD_AM_ALIGN_OFFSET,
                 &uct_iface_params_t::am_align_offset, 0),
        Dispatcher::headroom_for(params)};
}

std::uint8_t first_handler(const Delivery& delivery) {
    MutableBytes rest = delivery.payload.bytes;
    return delivery.is_bundle && !rest.empty() ? protocol::take_record(rest).handler
                                               : delivery.handler;
}

bool is_worth_lending(const Payload& payload) {
    const std::size_t capacity = payload.buffer->capacity();
    return payload.exclusive &&
           (capacity <= always_retainable || capacity <= max_retained_waste * payload.bytes.size());
}

}  // namespace

Dispatcher::Dispatcher(protocol::Engine& engine, rma::Transfers* transfers, SpinLock& lock,
                       const uct_iface_params_t& params, bool outlives_peers)
    : engine_(engine),
      transfers_(transfers),
      outlives_peers_(outlives_peers),
      lock_(lock),
      error_handler_{field_or(params, UCT_IFACE_PARAM_FIELD_ERR_HANDLER,
                              &uct_iface_params_t::err_handler, nullptr),
                     field_or(params, UCT_IFACE_PARAM_FIELD_ERR_HANDLER_ARG,
                              &uct_iface_params_t::err_handler_arg, nullptr)},
      user_headroom_(user_headroom(params)),
      aligner_(make_aligner(params)) {
    handlers_.by_id[protocol::rma_handler] = {on_rma_message, this};
    handlers_in_use_ = handlers_;
    is_async_handler_[protocol::rma_handler] = true;
}

ucs_status_t Dispatcher::on_rma_message(void* self, void* data, std::size_t size,
                                        unsigned /*flags*/) {
    auto& dispatcher = *static_cast<Dispatcher*>(self);
    const std::lock_guard held(dispatcher.lock_);
    if (dispatcher.transfers_ != nullptr) {
        guard([&] { dispatcher.transfers_->on_message(bytes_at(data, size)); });
    }
    return UCS_OK;
}

std::size_t Dispatcher::headroom_for(const uct_iface_params_t& params) {
    return user_headroom(params) + sizeof(uct_recv_desc_t*);
}

void Dispatcher::set_handler(std::uint8_t id, uct_am_callback_t callback, void* argument,
                             unsigned flags) {
    if (id >= protocol::handler_count) {
        fail(UCS_ERR_INVALID_PARAM, "handler id {} is past the last, {}", id,
             protocol::handler_count - 1);
    }
    const bool is_async = callback != nullptr && (flags & UCT_CB_FLAG_ASYNC) != 0;
    handlers_.by_id[id] = {callback, argument};
    is_async_handler_[id] = is_async;
    must_recheck_.store(true, std::memory_order_relaxed);
    engine_.deliveries().set_async(id, is_async);
}

void Dispatcher::set_tracer(uct_am_tracer_t tracer, void* argument) {
    handlers_.tracer = {tracer, argument};
    must_recheck_.store(true, std::memory_order_relaxed);
}

bool Dispatcher::has_async_work() const {
    const bool has_message = has_backlog() ? is_async_handler_[first_handler(backlog_.front())]
                                           : engine_.deliveries().has_async();
    return has_message || (async_requests_ != 0 && !engine_.pending().empty());
}

template <class Body>
unsigned Dispatcher::exclusively(Body&& body) {
    if (!is_idle()) [[unlikely]] {
        return 0;
    }
    dispatching_thread_ = this_thread();
    is_async_ = is_rma_only_ = false;
    try {
        const unsigned calls = body();
        dispatching_thread_ = nullptr;
        return calls;
    } catch (const std::exception&) {
        dispatching_thread_ = nullptr;
        throw;
    }
}

unsigned Dispatcher::dispatch_all() {
    return exclusively([this] {
        const bool had_backlog = has_backlog();
        unsigned calls = take_and_deliver(&DeliveryQueue::take_all);
        const bool reports_failures = may_report_failures(had_backlog);
        if (engine_.has_events()) {
            calls += complete(protocol::ConnectionId::none);
            calls += reports_failures ? report_failures() : 0;
            calls += serve_requests(nullptr);
        }
        return calls;
    });
}

/// A peer's last messages come before its failure. Some may have entered the delivery queue while a
/// backlog was delivered, so failures then wait for one more batch. They wait no longer, or other
/// peers' traffic could defer them for ever.
bool Dispatcher::may_report_failures(bool had_backlog) {
    if (has_backlog()) {
        return false;
    }
    failures_were_deferred_ =
        had_backlog && !engine_.deliveries().empty() && !failures_were_deferred_;
    return !failures_were_deferred_;
}

unsigned Dispatcher::dispatch_one(Delivery& message) {
    return exclusively([&] {
        std::span one(&message, 1);
        return deliver(one);
    });
}

unsigned Dispatcher::dispatch_async() {
    return exclusively([this] {
        is_async_ = true;
        must_recheck_.store(true, std::memory_order_relaxed);
        async_backoff_ = {};
        const unsigned calls = take_and_deliver(&DeliveryQueue::take_async);
        return calls + serve_requests([](const Arbiter::Element& request) {
                   return static_cast<const Pending&>(request).is_async;
               });
    });
}

unsigned Dispatcher::dispatch_rma() {
    if (!has_backlog() && !engine_.deliveries().has_async()) {
        return 0;
    }
    return exclusively([this] {
        is_async_ = is_rma_only_ = true;
        must_recheck_.store(true, std::memory_order_relaxed);
        async_backoff_ = {};
        return take_and_deliver(&DeliveryQueue::take_async);
    });
}

unsigned Dispatcher::dispatch_messages() {
    return exclusively([this] { return take_and_deliver(&DeliveryQueue::take_all); });
}

unsigned Dispatcher::dispatch_completions(protocol::ConnectionId of) {
    return is_idle() ? exclusively([&] { return complete(of); }) : complete(of);
}

void Dispatcher::wait_for_async_request(const protocol::Connection& endpoint) {
    Backoff backoff;
    while (engine_.pending().is_serving(endpoint) && is_async_ &&
           dispatching_thread_ != this_thread()) {
        const Unlocked unlocked(lock_);
        backoff.pause();
    }
}

void Dispatcher::yield_to_async_dispatch() {
    if (is_async_ && dispatching_thread_ != this_thread()) {
        Backoff backoff = async_backoff_;
        {
            const Unlocked unlocked(lock_);
            backoff.pause();
        }
        async_backoff_ = backoff;
    }
}

bool Dispatcher::interrupt() {
    if (dispatching_thread_ != this_thread()) {
        return false;
    }
    must_recheck_.store(true, std::memory_order_relaxed);
    return interrupted_ = true;
}

unsigned Dispatcher::take_and_deliver(void (DeliveryQueue::*take)(std::vector<Delivery>&)) {
    std::span<Delivery> rest = std::exchange(backlog_, {});
    if (rest.empty()) {
        if (engine_.deliveries().empty()) {
            return 0;
        }
        deliveries_.clear();
        (engine_.deliveries().*take)(deliveries_);
        engine_.resume_peers();
        rest = deliveries_;
    }
    const unsigned calls = deliver(rest);
    backlog_ = rest;
    if (rest.empty()) {
        deliveries_.clear();
        if (deliveries_.capacity() > max_kept_deliveries) [[unlikely]] {
            deliveries_.shrink_to_fit();
        }
    }
    return calls;
}

/// Delivers from the front of `deliveries`, and leaves the rest there.
unsigned Dispatcher::deliver(std::span<Delivery>& deliveries) {
    // The async context has no caller to return to, and the next wake-up may be far off.
    const unsigned most_calls = is_async_ ? UINT_MAX : max_deliveries;
    const std::ptrdiff_t may_retain = max_retained - retained_;
    std::ptrdiff_t newly_retained = 0;
    unsigned calls = 0;
    auto next = deliveries.begin();
    {
        const Unlocked unlocked(lock_);
        for (; next != deliveries.end(); ++next) {
            if (next->is_bundle) [[unlikely]] {
                calls += deliver_records(next->payload.bytes, most_calls - calls);
                if (!next->payload.bytes.empty()) {
                    break;
                }
            } else if (calls < most_calls && may_deliver(next->handler)) [[likely]] {
                const bool may_lend = newly_retained < may_retain;
                newly_retained += deliver_message(next->handler, next->payload, may_lend) ? 1 : 0;
                ++calls;
            } else {
                break;
            }
        }
    }
    deliveries = {next, deliveries.end()};
    retained_ += newly_retained;
    return calls;
}

/// As `deliver`, for the messages of a bundle.
unsigned Dispatcher::deliver_records(MutableBytes& bundle, unsigned most_calls) {
    unsigned calls = 0;
    MutableBytes rest = bundle;
    for (; calls < most_calls && !rest.empty(); ++calls) {
        MutableBytes after = rest;
        const protocol::Record record = protocol::take_record(after);
        if (!may_deliver(record.handler)) [[unlikely]] {
            break;
        }
        rest = after;
        show(record.handler, record.bytes);
    }
    bundle = rest;
    return calls;
}

/// Before each message, without the lock.
bool Dispatcher::may_deliver(std::uint8_t id) {
    return !must_recheck_.load(std::memory_order_relaxed) || recheck(id);
}

bool Dispatcher::recheck(std::uint8_t id) {
    const std::lock_guard held(lock_);
    handlers_in_use_ = handlers_;
    must_recheck_.store(interrupted_ || is_async_, std::memory_order_relaxed);
    return !interrupted_ && (!is_async_ || is_async_handler_[id]) &&
           (!is_rma_only_ || id == protocol::rma_handler);
}

/// True if the handler has retained the message, and with it our reference to the buffer.
bool Dispatcher::deliver_message(std::uint8_t id, Payload& payload, bool may_lend) {
    if (may_lend && !aligner_.is_aligned(payload.bytes)) [[unlikely]] {
        // The original may be released only under the lock, so a copy lives beside it.
        if (Result<Payload> copy = aligner_.lasting_copy(payload.bytes);
            copy && is_worth_lending(*copy)) {
            return lend(id, *copy);
        }
    } else if (may_lend && is_worth_lending(payload)) [[likely]] {
        return lend(id, payload);
    }
    show(id, payload.bytes);
    return false;
}

bool Dispatcher::lend(std::uint8_t id, Payload& message) {
    Buffer* const buffer = message.buffer.get();
    buffer->loan = {reinterpret_cast<void*>(release_descriptor), this};
    const void* const as_descriptor = buffer;
    append(message.bytes.data() - user_headroom_ - sizeof as_descriptor, bytes_of(as_descriptor));
    return call_handler(id, message.bytes, UCT_CB_PARAM_FLAG_DESC) == UCS_INPROGRESS &&
           message.buffer.detach() != nullptr;
}

/// The handler may not retain it.
void Dispatcher::show(std::uint8_t id, MutableBytes message) {
    call_handler(id, aligner_.is_aligned(message) ? message : aligner_.passing_copy(message), 0);
}

ucs_status_t Dispatcher::call_handler(std::uint8_t id, MutableBytes message, unsigned flags) {
    if (const auto [callback, argument] = handlers_in_use_.by_id[id]; callback != nullptr)
        [[likely]] {
        return callback(argument, message.data(), message.size(), flags);
    }
    report_unhandled(id, message);
    return UCS_OK;
}

void Dispatcher::report_unhandled(std::uint8_t id, MutableBytes message) {
    std::array<char, 256> description{};
    if (const auto [tracer, argument] = handlers_in_use_.tracer; tracer != nullptr) {
        tracer(argument, UCT_AM_TRACE_TYPE_RECV_DROP, id, message.data(), message.size(),
               description.data(), description.size());
    }
    log::warn("dropped a message of {} bytes for id {}, which has no handler {}", message.size(),
              id, description.data());
}

void Dispatcher::release_descriptor(uct_recv_desc_t* self, void* /*descriptor*/) {
    auto* const buffer = reinterpret_cast<Buffer*>(self);
    auto& dispatcher = *static_cast<Dispatcher*>(buffer->loan[1]);
    const std::lock_guard held(dispatcher.lock_);
    --dispatcher.retained_;
    intrusive_ptr_release(buffer);
}

unsigned Dispatcher::complete(protocol::ConnectionId of) {
    unsigned calls = 0;
    for (; !interrupted_; ++calls) {
        const auto due = engine_.take_completion(of);
        if (!due) {
            break;
        }
        auto& completion = *static_cast<uct_completion_t*>(due->cookie);
        if (stock::count_down(completion, user_status(due->status))) {
            const Unlocked unlocked(lock_);
            stock::run_callback(completion);
        }
    }
    return calls;
}

unsigned Dispatcher::serve_requests(protocol::PendingQueue::Eligible eligible) {
    unsigned calls = 0;
    for (; calls < max_requests && !interrupted_; ++calls) {
        engine_.pending().set_calling_thread(this_thread());
        Arbiter::Element* const request = engine_.pending().begin(eligible);
        if (request == nullptr) {
            break;
        }
        auto& pending = static_cast<Pending&>(*request);
        const bool is_async = pending.is_async;  // A finished request may be gone.
        ucs_status_t status = UCS_OK;
        do {
            const Unlocked unlocked(lock_);
            status = pending.request().func(&pending.request());
        } while (status == UCS_INPROGRESS && !interrupted_ && engine_.pending().may_repeat() &&
                 ++calls < max_requests);
        const bool finished = status == UCS_OK;
        async_requests_ -= finished && is_async ? 1 : 0;
        if (!engine_.pending().end(*request, finished) && !finished && status != UCS_INPROGRESS) {
            break;  // It is blocked by something other than our window.
        }
    }
    return calls;
}

/// True if the program has dealt with the failure.
bool Dispatcher::call_error_handler(uct_ep_h endpoint, ucs_status_t status) const {
    const auto [callback, argument] = error_handler_;
    const unsigned unhandled = stock::unhandled_peer_errors();
    return callback != nullptr && callback(argument, endpoint, status) == UCS_OK &&
           stock::unhandled_peer_errors() == unhandled;
}

unsigned Dispatcher::report_failures() {
    unsigned calls = 0;
    for (; !interrupted_; ++calls) {
        // A failure may have come while the last handler ran, and its completions go first.
        if (transfers_ != nullptr && engine_.has_failures()) {
            transfers_->end_failed();
        }
        complete(protocol::ConnectionId::none);
        const auto failure = engine_.take_failure();
        if (!failure) {
            break;
        }
        const Unlocked unlocked(lock_);
        const auto& [status, message] = failure->error;
        const bool timed_out = status == UCS_ERR_ENDPOINT_TIMEOUT;
        timed_out ? log::warn("{}", message) : log::diag("{}", message);
        const bool handled =
            call_error_handler(static_cast<uct_ep_h>(failure->owner), user_status(status));
        if (timed_out && !handled && !(outlives_peers_ && failure->has_peer_ended)) {
            // As in stock. To go on would leave the job waiting for ever.
            log::fatal("the application does not handle the loss of a peer");
            std::abort();
        }
    }
    return calls;
}

}  // namespace ucshim::transport
