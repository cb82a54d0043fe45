#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "wire/verbs/handles.hpp"
#include "wire/wire.hpp"

namespace ucshim::wire::verbs {

inline constexpr std::uint32_t mellanox_vendor = 0x02c9;

/// An open device and its protection domain. Calls may overlap.
class Hca final : public Registrar {
public:
    explicit Hca(ibv_device*);

    /// For local access only: no key that we make lets a peer read or write.
    Result<std::unique_ptr<Registration>> register_memory(MutableBytes) noexcept override;
    /// Applies UCX_IB_PCI_RELAXED_ORDERING to later registrations.
    void set_relaxed_ordering(std::optional<bool> wanted);

    /// Attempts something that locks memory. If that is short, makes room and tries once more.
    template <class Body>
    auto attempt_with_room(Body&& body) const noexcept {
        if (auto outcome = attempt(body);
            outcome || make_room == nullptr || !is_shortage(outcome.error())) {
            return outcome;
        }
        make_room();
        return attempt(body);
    }

    std::string_view name() const { return context_->device->name; }
    ibv_context* context() const { return context_.get(); }
    ibv_pd* domain() const { return domain_.get(); }
    const ibv_device_attr& limits() const { return limits_; }

    /// The first line of a file in the device's sysfs folder; empty if there is none.
    std::string attribute(std::string_view file) const;

    Domain::MakeRoom make_room = nullptr;

private:
    static bool is_shortage(const Error& error) {
        return error.status == UCS_ERR_EXCEEDS_LIMIT || error.status == UCS_ERR_NO_MEMORY;
    }

    Owned<ibv_context> context_;
    Owned<ibv_pd> domain_;
    ibv_device_attr limits_{};
    std::atomic<unsigned> ordering_flag_ = 0;
};

/// Empty if the file cannot be read.
std::string first_line(const std::string& path);

}  // namespace ucshim::wire::verbs
