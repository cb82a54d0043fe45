#include "wire/verbs/hca.hpp"

#include <fcntl.h>

#include <array>

#include "base/descriptor.hpp"
#include "base/parse.hpp"

namespace ucshim::wire::verbs {
namespace {

class Region final : public Registration {
public:
    explicit Region(Owned<ibv_mr> region) : region_(std::move(region)) {}
    MemoryKey key() const noexcept override { return MemoryKey{region_->lkey}; }

private:
    Owned<ibv_mr> region_;
};

/// AMD's Zen processors, family 17h on, lose much PCIe bandwidth to strictly ordered writes.
bool cpu_prefers_relaxed_ordering() {
    constexpr std::string_view amd = "cpu:type:x86,ven0002fam";
    const std::string cpu = first_line("/sys/devices/system/cpu/modalias");
    return cpu.starts_with(amd) && parse::count("0x" + cpu.substr(amd.size(), 4)) >= 0x17U;
}

}  // namespace

Hca::Hca(ibv_device* device) {
    // iWARP has no datagrams, and EFA's complete out of order.
    if (device->transport_type != IBV_TRANSPORT_IB) {
        fail(UCS_ERR_UNSUPPORTED, "{} is neither InfiniBand nor RoCE", device->name);
    }
    const std::string opening = fmt::format("open /dev/infiniband/{}", device->dev_name);
    context_ = own(ibv_open_device(device), opening);
    domain_ = own(ibv_alloc_pd(context()), "allocate a protection domain");
    check(ibv_query_device(context(), &limits_), "query the device");
}

// We read a buffer only after its completion, which no write overtakes. The flag is an optional
// one, so a driver that lacks it ignores it.
void Hca::set_relaxed_ordering(std::optional<bool> wanted) {
    const bool is_relaxed = wanted ? *wanted : cpu_prefers_relaxed_ordering();
    ordering_flag_ = is_relaxed ? IBV_ACCESS_RELAXED_ORDERING : 0;
}

Result<std::unique_ptr<Registration>> Hca::register_memory(MutableBytes memory) noexcept {
    return attempt_with_room([&]() -> std::unique_ptr<Registration> {
        const auto pin = [&](unsigned access) {
            return ibv_reg_mr(domain(), memory.data(), memory.size(), access | ordering_flag_);
        };
        ibv_mr* region = pin(IBV_ACCESS_LOCAL_WRITE);
        if (region == nullptr && errno == EFAULT) {
            // Constants can be sent, but not pinned for writing.
            region = pin(0);
        }
        if (region == nullptr) {
            const int error = errno;
            fail_to(fmt::format("register {} bytes with {}", memory.size(), name()), error);
        }
        return std::make_unique<Region>(Owned<ibv_mr>(region));
    });
}

std::string Hca::attribute(std::string_view file) const {
    return first_line(fmt::format("{}/{}", context_->device->ibdev_path, file));
}

std::string first_line(const std::string& path) {
    const auto line = attempt([&] {
        const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open");
        std::array<char, 128> text{};
        const auto size = check_errno(read(file.get(), text.data(), text.size()), "read");
        return std::string(text.begin(), std::find(text.begin(), text.begin() + size, '\n'));
    });
    return line.value_or("");
}

}  // namespace ucshim::wire::verbs
