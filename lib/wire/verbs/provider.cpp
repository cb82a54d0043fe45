#include "wire/verbs/provider.hpp"

#include <glob.h>

#include <algorithm>

#include "wire/verbs/hca_domain.hpp"
#include "wire/verbs/verbs_wire.hpp"

namespace ucshim::wire::verbs {
namespace {

class HcaList {
public:
    /// Empty where the kernel has no RDMA support.
    HcaList() : list_(ibv_get_device_list(&count_)) {}
    ibv_device** begin() const { return list_.get(); }
    ibv_device** end() const { return begin() + (list_ ? count_ : 0); }

private:
    int count_ = 0;
    Owned<ibv_device*> list_;
};

Device describe_port(const Hca& hca, std::uint8_t number, const Settings& settings) {
    Device device{.name = Port::name_of(hca, number), .domain = std::string(hca.name())};
    const auto described = attempt([&] {
        const Port port(hca, number, settings.verbs);
        device.address = port.address().to_string();
        device.mtu = port.mtu();
    });
    if (!described) {
        device.skip_reason = described.error().message;
    }
    return device;
}

Device skipped_hca(const std::string& name, std::string reason) {
    return {.name = name, .domain = name, .skip_reason = std::move(reason)};
}

/// libibverbs leaves out, without a word, the HCAs that it could not open.
void add_unlisted_hcas(std::vector<Device>& devices) {
    constexpr std::string_view pattern = "/sys/class/infiniband/*";
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
    glob(pattern.data(), 0, nullptr, &found);
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
        const std::string name = path + pattern.size() - 1;
        if (std::ranges::count(devices, name, &Device::domain) == 0) {
            devices.push_back(skipped_hca(
                name,
                "the kernel has it but libibverbs does not list it: its node under /dev/infiniband "
                "is hidden, or its driver in rdma-core is not installed"));
        }
    }
}

class VerbsDomain final : public HcaDomain {
public:
    explicit VerbsDomain(ibv_device* device) : hca_(device) {}

    Result<std::unique_ptr<Registration>> register_memory(MutableBytes memory) noexcept override {
        return hca_.register_memory(memory);
    }

    Result<std::unique_ptr<Wire>> open_wire(
        std::string_view device, const Settings& settings,
        const protocol::LinkOptions& options) noexcept override {
        return hca_.attempt_with_room([&]() -> std::unique_ptr<Wire> {
            for (unsigned port = 1; port <= hca_.limits().phys_port_cnt; ++port) {
                if (Port::name_of(hca_, port) == device) {
                    return VerbsWire::open(hca_, port, settings, options);
                }
            }
            fail(UCS_ERR_NO_DEVICE, "{} has no port named '{}'", hca_.name(), device);
        });
    }

    Result<std::vector<Device>> ports(const Settings& settings) const noexcept override {
        return attempt([&] {
            std::vector<Device> devices;
            for (unsigned port = 1; port <= hca_.limits().phys_port_cnt; ++port) {
                devices.push_back(describe_port(hca_, port, settings));
            }
            return devices;
        });
    }

    void on_shortage(MakeRoom make_room) noexcept override { hca_.make_room = make_room; }

private:
    Hca hca_;
};

class VerbsProvider final : public Provider {
public:
    Result<std::vector<Device>> devices(const Settings& settings,
                                        std::string_view domain) const noexcept override {
        return attempt([&] {
            std::vector<Device> devices;
            for (ibv_device* listed : HcaList()) {
                if (!domain.empty() && listed->name != domain) {
                    continue;
                }
                const auto opened = attempt([&] {
                    std::ranges::move(value_or_fail(VerbsDomain(listed).ports(settings)),
                                      std::back_inserter(devices));
                });
                if (!opened) {
                    devices.push_back(skipped_hca(listed->name, opened.error().message));
                }
            }
            if (domain.empty()) {
                add_unlisted_hcas(devices);
            }
            return devices;
        });
    }

    Result<std::unique_ptr<Domain>> open_domain(std::string_view name) const noexcept override {
        return attempt([&]() -> std::unique_ptr<Domain> {
            for (ibv_device* listed : HcaList()) {
                if (listed->name == name) {
                    return std::make_unique<VerbsDomain>(listed);
                }
            }
            fail(UCS_ERR_NO_DEVICE, "there is no verbs device named '{}'", name);
        });
    }
};

}  // namespace

const Provider& provider() {
    static const VerbsProvider instance;
    return instance;
}

}  // namespace ucshim::wire::verbs
