#pragma once

#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <map>
#include <memory>

#include "wire/verbs/port.hpp"

namespace ucshim::wire::verbs {

/// Counted, because it must outlive every send that names it.
struct AddressHandle : boost::intrusive_ref_counter<AddressHandle, boost::thread_unsafe_counter> {
    explicit AddressHandle(Owned<ibv_ah> made) : handle(std::move(made)) {}
    Owned<ibv_ah> handle;
};
using HandleRef = boost::intrusive_ptr<AddressHandle>;

/// One way to one port, shared by the paths to all queue pairs there.
struct Destination {
    DeviceAddress address;
    HandleRef handle;
};

/// What tells senders apart. rdma-core's bnxt_re garbles the top byte of a completion's source.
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

    std::string describe() const noexcept override;
    std::uint32_t queue() const { return queue_; }
    const HandleRef& handle() const { return destination_->handle; }

private:
    std::shared_ptr<Destination> destination_;
    std::uint32_t queue_;
};

/// Turns addresses into paths. It outlives them.
class Router {
public:
    Router(const Port& port, std::uint32_t max_datagram)
        : port_(port), max_datagram_(max_datagram) {}

    protocol::PeerKey identify(const protocol::Address&, unsigned path_index) const;
    std::unique_ptr<VerbsPath> resolve(const protocol::Address&, unsigned path_index);

private:
    HandleRef make_handle(ibv_ah_attr way, const DeviceAddress& peer, HandleRef working) const;

    const Port& port_;
    std::uint32_t max_datagram_;
    std::map<protocol::PeerKey, std::weak_ptr<Destination>> destinations_;
};

}  // namespace ucshim::wire::verbs
