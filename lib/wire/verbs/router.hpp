#pragma once

#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <map>
#include <memory>
#include <vector>

#include "wire/verbs/handle_request.hpp"
#include "wire/verbs/port.hpp"

namespace ucshim::wire::verbs {

/// Reference-counted, because it must outlive every send that names it.
struct AddressHandle : boost::intrusive_ref_counter<AddressHandle, boost::thread_unsafe_counter> {
    explicit AddressHandle(Owned<ibv_ah> made) : handle(std::move(made)) {}
    Owned<ibv_ah> handle;
};
using HandleRef = boost::intrusive_ptr<AddressHandle>;

/// One route to one remote port, shared by the paths to all QPs there.
struct Destination {
    DeviceAddress address;
    /// Null until the first request for one has succeeded.
    HandleRef handle;
    /// Of the latest request for a handle.
    ibv_ah_attr attributes{};
    Time requested_at;
    /// Set while that request is unfinished.
    std::optional<HandleRequest> request;
    bool has_warned = false;
};

/// Identifies a sender by the low 16 bits of its QP number, because rdma-core's bnxt_re garbles the
/// top byte of a completion's source.
inline std::uint32_t sender_of(std::uint32_t queue) {
    return queue & 0xffff;
}

class VerbsPath final : public protocol::Path {
public:
    VerbsPath(std::shared_ptr<Destination> destination, std::uint32_t queue, std::uint32_t limit)
        : destination_(std::move(destination)), queue_(queue) {
        sender = sender_of(queue);
        max_datagram = limit;
    }

    // NOLINTNEXTLINE(bugprone-exception-escape): `attempt` catches what the lambda throws.
    std::string describe() const noexcept override;
    std::uint32_t queue() const { return queue_; }
    const HandleRef& handle() const { return destination_->handle; }
    Destination& destination() const { return *destination_; }

private:
    std::shared_ptr<Destination> destination_;
    std::uint32_t queue_;
};

inline const VerbsPath& path_of(const protocol::Datagram& datagram) {
    return static_cast<const VerbsPath&>(*datagram.path);
}

/// Turns addresses into paths, and outlives them. It keeps one address handle for each destination.
///
/// `resolve` runs under the interface's lock, so it waits only briefly for a RoCE handle. After
/// that it returns a path that has none yet, whose datagrams are lost until `collect` supplies it.
class Router {
public:
    Router(const Port&, std::uint32_t max_datagram, const Settings::Ud&);

    protocol::PeerKey identify(const protocol::Address&, unsigned path_index) const;
    std::unique_ptr<VerbsPath> resolve(const protocol::Address&, unsigned path_index);
    /// The path to our own QP, which has a handle for certain.
    std::unique_ptr<VerbsPath> resolve_own(const protocol::Address&);

    /// If not, every path has a handle.
    bool has_unresolved() const { return !unresolved_.empty(); }
    /// Takes the outcomes of the requests that have finished.
    void collect() noexcept;
    /// Asks again for the handle of a path whose request has failed.
    void retry(const VerbsPath&) noexcept;

private:
    std::shared_ptr<Destination> destination_for(const DeviceAddress&, const ibv_ah_attr&);
    bool needs_request(const Destination&, const ibv_ah_attr&) const;
    void start_request(Destination&, const ibv_ah_attr&) const;
    Result<void> install(Destination&, Result<Owned<ibv_ah>>) const noexcept;
    Result<void> finish_request(Destination&) const noexcept;

    const Port& port_;
    const std::uint32_t max_datagram_;
    const Duration longest_wait_;
    const Duration handle_lifetime_;
    std::map<protocol::PeerKey, std::weak_ptr<Destination>> destinations_;
    /// Those that have an unfinished request, or paths but no handle.
    std::vector<std::shared_ptr<Destination>> unresolved_;
};

}  // namespace ucshim::wire::verbs
