#include "transport/dispatcher.hpp"

#include <cstdlib>
#include <mutex>

#include "base/log.hpp"
#include "transport/pending.hpp"

namespace ucshim::transport {
namespace {

using protocol::Delivery;
using protocol::Inbox;
using protocol::Payload;

// Past these limits a handler has to copy, so that retaining cannot pin memory out of proportion.
constexpr std::ptrdiff_t max_retained = 4096;
constexpr std::size_t max_retained_waste = 8;
constexpr std::size_t always_retainable = 16 << 10;

// Leaves time for receiving when requests never run out of room.
constexpr unsigned max_turns = 4096;
// A backlog's list is given back; a burst's is kept.
constexpr std::size_t max_kept_deliveries = 4096;

template <class T>
T field_or(const uct_iface_params_t& params, std::uint64_t bit, T uct_iface_params_t::*field,
           std::type_identity_t<T> otherwise) {
    return (params.field_mask & bit) != 0 ? params.*field : otherwise;
}

std::size_t user_headroom(const uct_iface_params_t& params) {
    return field_or(params, UCT_IFACE_PARAM_FIELD_RX_HEADROOM, &uct_iface_params_t::rx_headroom, 0);
}

bool is_worth_lending(const Payload& payload) {
    const std::size_t capacity = payload.buffer->capacity();
    return payload.exclusive &&
           (capacity <= always_retainable || capacity <= max_retained_waste * payload.bytes.size());
}

}  // namespace

Dispatcher::Dispatcher(protocol::Engine& engine, SpinLock& lock, const uct_iface_params_t& params)
    : engine_(engine),
      lock_(lock),
      error_handler_{field_or(params, UCT_IFACE_PARAM_FIELD_ERR_HANDLER,
                              &uct_iface_params_t::err_handler, nullptr),
                     field_or(params, UCT_IFACE_PARAM_FIELD_ERR_HANDLER_ARG,
                              &uct_iface_params_t::err_handler_arg, nullptr)},
      user_headroom_(user_headroom(params)),
      aligner_(field_or(params, UCT_IFACE_PARAM_FIELD_AM_ALIGNMENT,
                        &uct_iface_params_t::am_alignment, 1),
               field_or(params, UCT_IFACE_PARAM_FIELD_AM_ALIGN_OFFSET,
                        &uct_iface_params_t::am_align_offset, 0),
               headroom_for(params)) {}

std::size_t Dispatcher::headroom_for(const uct_iface_params_t& params) {
    return user_headroom(params) + sizeof(uct_recv_desc_t*);
}

void Dispatcher::set_handler(std::uint8_t id, uct_am_callback_t callback, void* argument,
                             unsigned flags) {
    if (id >= handlers_.size()) {
        fail(UCS_ERR_INVALID_PARAM, "handler id {} is past the last, {}", id, handlers_.size() - 1);
    }
    handlers_[id] = {callback, argument};
    engine_.inbox().set_urgent(id, callback != nullptr && (flags & UCT_CB_FLAG_ASYNC) != 0);
}

template <class Body>
unsigned Dispatcher::exclusively(Body&& body) {
    if (!is_idle()) [[unlikely]] {
        return 0;
    }
    dispatching_thread_ = this_thread();
    is_async_ = false;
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
        unsigned calls = take_and_deliver(&Inbox::take_all);
        if (engine_.has_events()) {
            calls += complete(protocol::EndpointId::none);
            calls += report_failures();
            calls += serve_requests(nullptr);
        }
        return calls;
    });
}

unsigned Dispatcher::dispatch_one(Delivery& message) {
    return exclusively([&] { return deliver({&message, 1}); });
}

unsigned Dispatcher::dispatch_async() {
    return exclusively([this] {
        is_async_ = true;
        const unsigned calls = take_and_deliver(&Inbox::take_urgent);
        return calls + serve_requests([](const Arbiter::Element& request) {
                   return static_cast<const Pending&>(request).is_async;
               });
    });
}

unsigned Dispatcher::dispatch_messages() {
    return exclusively([this] { return take_and_deliver(&Inbox::take_all); });
}

unsigned Dispatcher::dispatch_completions(protocol::EndpointId of) {
    return is_idle() ? exclusively([&] { return complete(of); }) : complete(of);
}

void Dispatcher::wait_for_async_turn(const protocol::Endpoint& endpoint) {
    while (engine_.turns().is_serving(endpoint) && is_async_ &&
           dispatching_thread_ != this_thread()) {
        const Unlocked unlocked(lock_);
        sched_yield();
    }
}

bool Dispatcher::interrupt() {
    if (dispatching_thread_ != this_thread()) {
        return false;
    }
    return interrupted_ = true;
}

unsigned Dispatcher::take_and_deliver(void (Inbox::*take)(std::vector<Delivery>&)) {
    if (engine_.inbox().empty()) {
        return 0;
    }
    deliveries_.clear();
    (engine_.inbox().*take)(deliveries_);
    engine_.resume_peers();
    const unsigned calls = deliver(deliveries_);
    deliveries_.clear();
    if (deliveries_.capacity() > max_kept_deliveries) [[unlikely]] {
        deliveries_.shrink_to_fit();
    }
    return calls;
}

unsigned Dispatcher::deliver(std::span<Delivery> deliveries) {
    unsigned calls = 0;
    const std::ptrdiff_t may_retain = max_retained - retained_;
    std::ptrdiff_t newly_retained = 0;
    {
        const Unlocked unlocked(lock_);
        for (auto next = deliveries.begin(); next != deliveries.end() && !interrupted_; ++next) {
            if (next->is_bundle) [[unlikely]] {
                for (MutableBytes rest = next->payload.bytes; !rest.empty() && !interrupted_;) {
                    const protocol::Record record = protocol::take_record(rest);
                    show(record.handler, record.bytes);
                    ++calls;
                }
            } else {
                const bool may_lend = newly_retained < may_retain;
                newly_retained += deliver_message(next->handler, next->payload, may_lend) ? 1 : 0;
                ++calls;
            }
        }
    }
    retained_ += newly_retained;
    return calls;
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
    if (const auto [callback, argument] = handlers_[id]; callback != nullptr) [[likely]] {
        return callback(argument, message.data(), message.size(), flags);
    }
    report_unhandled(id, message);
    return UCS_OK;
}

void Dispatcher::report_unhandled(std::uint8_t id, MutableBytes message) {
    std::array<char, 256> description{};
    if (tracer_.callback != nullptr) {
        tracer_.callback(tracer_.argument, UCT_AM_TRACE_TYPE_RECV_DROP, id, message.data(),
                         message.size(), description.data(), description.size());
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

unsigned Dispatcher::complete(protocol::EndpointId of) {
    unsigned calls = 0;
    for (; !interrupted_; ++calls) {
        const auto due = engine_.take_completion(of);
        if (!due) {
            break;
        }
        auto& completion = *static_cast<uct_completion_t*>(due->cookie);
        if (completion.status == UCS_OK) {
            completion.status = due->status;
        }
        if (--completion.count == 0) {
            const Unlocked unlocked(lock_);
            completion.func(&completion);
        }
    }
    return calls;
}

unsigned Dispatcher::serve_requests(protocol::Turns::Eligible eligible) {
    unsigned calls = 0;
    for (; calls < max_turns && !interrupted_; ++calls) {
        engine_.turns().act_for(this_thread());
        const auto turn = engine_.turns().begin(eligible);
        if (!turn) {
            break;
        }
        auto& pending = static_cast<Pending&>(*turn->request);
        const bool is_async = pending.is_async;  // A finished request may be gone.
        ucs_status_t status = UCS_OK;
        do {
            const Unlocked unlocked(lock_);
            status = pending.request().func(&pending.request());
        } while (status == UCS_INPROGRESS && !interrupted_ && engine_.turns().may_extend(*turn) &&
                 ++calls < max_turns);
        const bool finished = status == UCS_OK;
        async_requests_ -= finished && is_async ? 1 : 0;
        if (!engine_.turns().end(*turn, finished) && !finished && status != UCS_INPROGRESS) {
            break;  // It waits for something other than us.
        }
    }
    return calls;
}

unsigned Dispatcher::report_failures() {
    unsigned calls = 0;
    for (; !interrupted_; ++calls) {
        // A failure may have come while the last handler ran, and its completions go first.
        complete(protocol::EndpointId::none);
        const auto failure = engine_.take_failure();
        if (!failure) {
            break;
        }
        const Unlocked unlocked(lock_);
        const auto& [status, message] = failure->error;
        const bool timed_out = status == UCS_ERR_ENDPOINT_TIMEOUT;
        timed_out ? log::warn("{}", message) : log::diag("{}", message);
        const bool handled =
            error_handler_.callback != nullptr &&
            error_handler_.callback(error_handler_.argument, static_cast<uct_ep_h>(failure->owner),
                                    status) == UCS_OK;
        if (timed_out && !handled) {
            // As in stock. To go on would leave the job waiting for ever.
            log::fatal("the application does not handle the loss of a peer");
            std::abort();
        }
    }
    return calls;
}

}  // namespace ucshim::transport
