#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.hpp"
#include "protocol/link.hpp"

/// What a wire module offers. Modules link rdma-core and libnl, and are loaded on first use.
namespace ucshim::wire {

/// What UCP ranks transports by.
struct Performance {
    double latency_seconds;
    double latency_seconds_per_endpoint;
    double overhead_seconds;
    double bytes_per_second;
    std::uint8_t priority;
    unsigned paths;
};

/// A protocol::Link, plus what UCT needs: addresses, reachability, events and ranking.
class Wire : public protocol::Link {
public:
    /// By its first byte, whether a device address is this wire's, or another transport's that a
    /// connection manager has supplied. Fails for another build's, which must be read no further.
    virtual Result<bool> recognises(std::byte /*first*/) const noexcept { return true; }
    /// UCT often passes device addresses without a length. This reads only the first byte.
    virtual std::size_t device_address_size(const std::byte* address) const noexcept = 0;
    /// The same for what follows the device address in a `protocol::Address`, on the wide format.
    virtual std::size_t alternatives_size(const std::byte* /*first*/) const noexcept { return 0; }
    /// Whether a well-formed device address is in our own network stack.
    virtual bool is_local(Bytes /*device_address*/) const noexcept { return false; }
    /// Whether peers can reach it by a stream where datagrams are blocked.
    virtual bool takes_streams() const noexcept { return false; }
    /// The error gives the reason. Unlike the other calls, it may overlap with any.
    virtual Result<void> check_reachable(Bytes device_address) const noexcept = 0;
    virtual Performance performance() const noexcept = 0;

    /// After `arm`, becomes readable when a datagram arrives. One that came before may not show,
    /// so `receive` once more before sleeping.
    virtual int event_descriptor() const noexcept = 0;
    virtual void arm() noexcept = 0;

    /// Frees the send slots up to the latest send whose number has these low bits; the HCA has
    /// finished with them. A wire whose sends end within the call has none.
    virtual void retire_sends(std::uint16_t /*number*/) noexcept {}

    /// From now on `drain` gives up soon on a device that does not send.
    virtual void begin_closing() noexcept {}

    /// In a forked child, which never uses the wire again: lets go of whatever would make the
    /// parent look alive after it has ended.
    virtual void close_in_child() noexcept {}

    /// Datagrams that the wire itself discarded, in either direction.
    virtual std::uint64_t drops() const noexcept = 0;
};

/// A network interface or a verbs port, usable or not.
struct Device {
    std::string name;    ///< "eth0" or "mlx5_0:1"
    std::string domain;  ///< "udp" or "mlx5_0"
    std::string address;
    unsigned mtu = 0;
    std::string skip_reason;  ///< empty if the device is usable
    /// A device with a higher one is more likely to be wanted.
    unsigned preference = 0;
};

/// Devices that share memory registrations. It outlives its wires.
class Domain : public Registrar {
public:
    virtual ~Domain() = default;
    virtual Result<std::unique_ptr<Wire>> open_wire(std::string_view device, const Settings&,
                                                    const protocol::LinkOptions&) noexcept = 0;

    /// Gives up locked memory that is not needed now. It may be called inside any call of the
    /// domain or its wires.
    using MakeRoom = void (*)() noexcept;
    /// Before any other call. What fails to lock memory then makes room and tries once more.
    virtual void on_shortage(MakeRoom /*make_room*/) noexcept {}
};

class Provider {
public:
    /// Naming a domain lets it leave out the others, which take time to examine.
    virtual Result<std::vector<Device>> devices(const Settings&,
                                                std::string_view domain) const noexcept = 0;
    Result<std::vector<Device>> devices(const Settings& settings) const noexcept {
        return devices(settings, {});
    }
    virtual Result<std::unique_ptr<Domain>> open_domain(std::string_view name) const noexcept = 0;

protected:
    ~Provider() = default;
};

}  // namespace ucshim::wire

/// A module's only export.
extern "C" [[gnu::visibility("default")]] const ucshim::wire::Provider* ucshim_wire_provider();
