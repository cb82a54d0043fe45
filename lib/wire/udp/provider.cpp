#include "wire/udp/provider.hpp"

#include "wire/udp/devices.hpp"
#include "wire/udp/udp_wire.hpp"

namespace ucshim::wire::udp {
namespace {

constexpr std::string_view domain_name = "udp";

/// One address of each other device that may be used, best first.
std::vector<IpAddress> others_among(std::vector<NetworkDevice> devices, std::string_view own,
                                    const protocol::LinkOptions& options) {
    std::erase_if(devices, [&](const NetworkDevice& each) {
        return each.link.name == own || !each.skip_reason.empty() || each.ips[0].is_loopback() ||
               std::ranges::count(options.other_devices, each.link.name) == 0;
    });
    std::ranges::stable_sort(devices, std::greater(), &NetworkDevice::preference);
    std::vector<IpAddress> ips;
    std::ranges::transform(devices, std::back_inserter(ips),
                           [](const NetworkDevice& each) { return each.ips[0]; });
    return ips;
}

class UdpDomain final : public Domain {
public:
    Result<std::unique_ptr<Registration>> register_memory(MutableBytes) noexcept override {
        return nullptr;
    }

    Result<std::unique_ptr<Wire>> open_wire(
        std::string_view device, const Settings& settings,
        const protocol::LinkOptions& options) noexcept override {
        return attempt([&]() -> std::unique_ptr<Wire> {
            const std::vector<NetworkDevice> all = list_devices(settings.udp);
            return std::make_unique<UdpWire>(find_usable_device(device, all),
                                             others_among(all, device, options), settings.udp,
                                             options);
        });
    }
};

class UdpProvider final : public Provider {
public:
    Result<std::vector<Device>> devices(const Settings& settings,
                                        std::string_view) const noexcept override {
        return attempt([&] {
            std::vector<Device> devices;
            for (const NetworkDevice& found : list_devices(settings.udp)) {
                devices.push_back({.name = found.link.name,
                                   .domain = std::string(domain_name),
                                   .address = found.ips.empty() ? "" : found.ips[0].to_string(),
                                   .mtu = found.link.mtu,
                                   .skip_reason = found.skip_reason,
                                   .preference = found.preference()});
            }
            return devices;
        });
    }

    Result<std::unique_ptr<Domain>> open_domain(std::string_view name) const noexcept override {
        return attempt([&]() -> std::unique_ptr<Domain> {
            if (name != domain_name) {
                fail(UCS_ERR_NO_DEVICE, "udp has no memory domain named '{}'", name);
            }
            return std::make_unique<UdpDomain>();
        });
    }
};

}  // namespace

const Provider& provider() {
    static constexpr UdpProvider instance;
    return instance;
}

}  // namespace ucshim::wire::udp
