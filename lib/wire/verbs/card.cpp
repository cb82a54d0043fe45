#include "wire/verbs/card.hpp"

#include <fcntl.h>

#include <array>

#include "base/descriptor.hpp"

namespace ucshim::wire::verbs {
namespace {

class Region final : public Registration {
public:
    explicit Region(Owned<ibv_mr> region) : region_(std::move(region)) {}
    MemoryKey key() const noexcept override { return MemoryKey{region_->lkey}; }

private:
    Owned<ibv_mr> region_;
};

}  // namespace

Card::Card(ibv_device* device) {
    // iWARP has no datagrams, and EFA's complete out of order.
    if (device->transport_type != IBV_TRANSPORT_IB) {
        fail(UCS_ERR_UNSUPPORTED, "{} is neither InfiniBand nor RoCE", device->name);
    }
    const std::string opening = fmt::format("open /dev/infiniband/{}", device->dev_name);
    context_ = own(ibv_open_device(device), opening);
    domain_ = own(ibv_alloc_pd(context()), "allocate a protection domain");
    check(ibv_query_device(context(), &limits_), "query the device");
}

Result<std::unique_ptr<Registration>> Card::register_memory(MutableBytes memory) noexcept {
    return attempt_with_room([&]() -> std::unique_ptr<Registration> {
        constexpr unsigned writable = IBV_ACCESS_LOCAL_WRITE;
        ibv_mr* region = ibv_reg_mr(domain(), memory.data(), memory.size(), writable);
        if (region == nullptr && errno == EFAULT) {
            // Constants can be sent, but not pinned for writing.
            region = ibv_reg_mr(domain(), memory.data(), memory.size(), 0);
        }
        if (region == nullptr) {
            const int error = errno;
            fail_to(fmt::format("register {} bytes with {}", memory.size(), name()), error);
        }
        return std::make_unique<Region>(Owned<ibv_mr>(region));
    });
}

std::string Card::attribute(std::string_view file) const {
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
