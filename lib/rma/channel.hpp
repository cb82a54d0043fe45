#pragma once

#include <deque>

#include "rma/fetcher.hpp"

namespace ucshim::rma {

// The lists that Transfers keeps of its channels.
struct Busy;
struct Unflushed;
struct Streaming;

/// The puts and gets of one connection, ours and the peer's.
///
/// A small put is one message. A large one lends its source under a key of its own, and the target
/// fetches it as it would for a get. Operations complete in the order in which they were issued,
/// and a put only once it is in the target's memory.
///
/// Messages are carried out in order, but a stream may overtake them and be overtaken. So a fence
/// holds the user's sends until the operations before it have completed, and a get after a put or
/// a fence waits for a round trip before it uses a stream.
class Channel : public protocol::Attachment,
                public ListHook<Busy>,
                public ListHook<Unflushed>,
                public ListHook<Streaming> {
public:
    Channel(const Shared& shared, protocol::Connection& connection);
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel() override;

    protocol::Connection& connection() const { return connection_; }

    // The user's operations. Each needs the connection's `admit` first. `cookie` may be null.

    /// The data is copied, and a refusal shows at the next flush.
    void put_copy(const Target& target, Bytes data);
    void put(const Target& target, Bytes data, void* cookie);
    /// `fences` counts those of the whole interface.
    void get(const Target& source, MutableBytes destination, void* cookie, std::uint64_t fences);
    void fence();
    /// UCS_INPROGRESS if `cookie` is to be completed. Otherwise the operations have all ended, and
    /// this is whether the peer has refused any `put_copy`.
    ucs_status_t flush(void* cookie);
    bool has_unflushed() const {
        return has_unflushed_puts_ || !operations_.empty() || put_status_ != UCS_OK;
    }
    /// Completes all of the user's operations with `status`. None touches its buffer again.
    void cancel(ucs_status_t status);

    /// False if it makes no sense.
    bool on_message(const Prefix& prefix, Bytes body);
    /// Returns how many bytes the stream has brought.
    std::size_t progress(Time now);
    /// When `progress` is due if nothing arrives.
    Time deadline() const;

    bool is_busy() const { return !operations_.empty() || !replies_.empty() || fetcher_.is_busy(); }
    bool has_stream() const { return fetcher_.has_stream(); }
    /// Closes a stream that has not been used since the last call. True if there is none.
    bool release_idle_stream();

    void check_invariants() const { fetcher_.check_invariants(); }

private:
    struct Operation {
        enum class Kind : std::uint8_t {
            put,
            get,
            /// Asks for the fate of the `put_copy`s before it.
            flush_message,
            /// The user's, which also waits for the ACKs of their messages.
            flush,
        };

        Kind kind;
        void* cookie = nullptr;
        /// Of a large put's source.
        Key lent = Key::none;
        ucs_status_t status = UCS_INPROGRESS;
    };
    /// What the peer has asked for.
    struct Reply {
        Type type;
        OperationId id = OperationId::none;
        Part part{};
    };

    void start(const Operation& operation, const auto& begin);
    void finish(OperationId id, bool is_get, bool is_refused);
    bool on_put(OperationId id, Bytes body);
    void forget_peer();
    void send_replies();
    void send_data(Part& part);
    void retire();
    void update_fence();

    const Shared shared_;
    protocol::Connection& connection_;
    Fetcher fetcher_;

    /// Their ids are consecutive.
    std::deque<Operation> operations_;
    std::uint32_t first_id_ = 1;
    bool is_fenced_ = false;
    bool has_unflushed_puts_ = false;
    /// Since the stream last waited for our messages.
    bool has_sent_puts_ = false;
    std::uint64_t fences_seen_ = 0;
    /// For the user's next flush.
    ucs_status_t put_status_ = UCS_OK;

    std::deque<Reply> replies_;
    /// Data has gone into the send buffer since the user last had a turn.
    bool has_had_turn_ = false;
    /// For the peer's next flush.
    bool has_refused_put_ = false;

    bool was_used_ = false;
    /// When to make sure that the peer is still there.
    Time next_check_ = never;
};

}  // namespace ucshim::rma
