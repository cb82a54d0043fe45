#include "ping/session.hpp"

#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>

#include "base/event_fd.hpp"
#include "base/log.hpp"
#include "base/parse.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "installation.hpp"
#include "local_ucx.hpp"
#include "output.hpp"
#include "transport/device_list.hpp"

namespace ucshim::tool {
namespace {

/// What each end tells the other of its wire.
struct WireAddress {
    std::array<char, 192> description;
    std::uint32_t queue;
    std::uint32_t address_size;
    std::array<std::byte, decltype(protocol::Address::device)::static_capacity> address;
};

}  // namespace

Plan Plan::make(std::string_view transport, Duration duration, Duration timeout) {
    Plan plan{.duration = duration, .timeout = timeout, .token = unpredictable<std::uint64_t>()};
    copy_text(plan.transport, transport);
    return plan;
}

void Plan::validate() const {
    for (const Duration time : {duration, timeout}) {
        if (time < shortest_time || time > longest_time) {
            fail(UCS_ERR_INVALID_PARAM, "a time of {:g} s is out of range", in_seconds(time));
        }
    }
}

wire::Device choose_device(const transport::Module& module, const Settings& settings,
                           const std::string& option, const std::string& preferred) {
    const std::string_view transport = module.transport;
    std::vector<wire::Device> devices = value_or_fail(provider_of(module).devices(settings));
    const std::string list = option.empty() ? local_variable("UCX_NET_DEVICES") : option;
    if (const transport::DeviceList allowed(list); !allowed.is_all()) {
        std::erase_if(devices, [&](const wire::Device& device) { return !allowed.allows(device); });
        if (devices.empty()) {
            fail(UCS_ERR_NO_DEVICE,
                 "{} has no device {:?}, which {} asks for; `ucshim info` lists them", transport,
                 list, option.empty() ? origin_of("UCX_NET_DEVICES") : "--device");
        }
    }
    const auto best = std::ranges::min_element(devices, {}, [&](const wire::Device& device) {
        return std::pair(!device.skip_reason.empty(), device.name != preferred);
    });
    if (best == devices.end()) {
        fail(UCS_ERR_NO_DEVICE, "there is no device for {}", transport);
    }
    if (!best->skip_reason.empty()) {
        fail(UCS_ERR_NO_DEVICE, "{} cannot use {}: {}", transport, best->name, best->skip_reason);
    }
    return *best;
}

Session::Session(const Control& control, const Plan& plan, const Settings& settings,
                 const std::string& devices)
    : control_(control), plan_(plan), settings_(settings) {
    const transport::Module& module = module_of(printable(plan.transport));
    device_ = choose_device(module, settings, devices, control.local_interface());
    domain_ = value_or_fail(provider_of(module).open_domain(device_.domain));
    protocol::LinkOptions options{.token = protocol::Token{plan.token}};
    const transport::DeviceList allowed(devices.empty() ? local_variable("UCX_NET_DEVICES")
                                                        : devices);
    for (const wire::Device& each : value_or_fail(provider_of(module).devices(settings))) {
        if (allowed.allows(each)) {
            options.other_devices.push_back(each.name);
        }
    }
    wire_ = value_or_fail(domain_->open_wire(device_.name, settings, options));

    const protocol::Address& address = wire_->address();
    WireAddress ours{.queue = address.queue,
                     .address_size = static_cast<std::uint32_t>(address.device.size())};
    std::ranges::copy(address.device, ours.address.begin());
    copy_text(ours.description,
              fmt::format("{} ({}, MTU {})", device_.name, device_.address, device_.mtu));
    control.send(ours);

    const auto theirs = control.receive<WireAddress>();
    peer_.queue = theirs.queue;
    peer_.device.assign(
        theirs.address.begin(),
        theirs.address.begin() + std::min<std::size_t>(theirs.address_size, theirs.address.size()));
    description_ = fmt::format("{} from {} to {}", module.transport, printable(ours.description),
                               printable(theirs.description));

    value_or_fail(wire_->check_reachable({peer_.device.data(), peer_.device.size()}));
    path_ = value_or_fail(wire_->resolve(peer_, 0));
    control.send(path_->max_datagram);
    peer_max_datagram_ = control.receive<std::uint32_t>();
}

std::uint32_t Session::header_overhead() const {
    if (wire_->traits().format != protocol::Format::wide) {
        return 0;  // A verbs MTU counts the payload alone.
    }
    // A device may have both families, so only the path tells. IPv6 is written "[address]:port".
    const bool is_ipv6 = path_->describe().find('[') != std::string::npos;
    return (is_ipv6 ? sizeof(ip6_hdr) : sizeof(iphdr)) + sizeof(udphdr);
}

void Session::fail_with_peer() const {
    control_.receive<std::byte>();
    fail(UCS_ERR_INVALID_PARAM, "the other end spoke out of turn");
}

bool Session::sleep_until(Time deadline) const {
    return ucshim::sleep_until(deadline, control_.descriptor(), wire_->event_descriptor()).front();
}

void Stopwatch::report(const std::string& state) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(elapsed());
    next_report_ = seconds + std::chrono::seconds(1);
    const std::string length =
        length_ == Duration::max() ? "" : fmt::format(" of {:g}", in_seconds(length_));
    log::write_line(fmt::format("  {}, {}{} s: {}", name_, seconds.count(), length, state));
}

}  // namespace ucshim::tool
