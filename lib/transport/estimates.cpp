#include "transport/estimates.hpp"

#include "base/bytes.hpp"
#include "stock/old_abi.hpp"

namespace ucshim::transport {
namespace {

// From UCX 1.16 this puts the threshold at about 240 KiB. On veth, rendezvous has the better rate
// from 128 KiB, and the better latency from 256.
constexpr double extra_seconds_per_byte = 0.05e-9;
// Older UCP counts only this, which gives its least threshold: one fragment, or 62 KiB. Stock's tcp
// has 20 KiB there.
constexpr double extra_seconds_per_fragment = 30e-6;

/// How `uct_perf_attr_t` starts in every release.
struct Request {
    static constexpr std::uint64_t has_operation = 1;
    enum class Operation : unsigned { am_short, am_bcopy, am_zcopy };

    std::uint64_t field_mask;
    Operation operation;
};

}  // namespace

Estimates::Estimates(const uct_iface_attr_t& attributes, const void* request)
    : uct_iface_t{stock::to_stock_layout({.iface_query =
                                              [](uct_iface_h self, uct_iface_attr_t* answer) {
                                                  *answer =
                                                      static_cast<Estimates*>(self)->attributes_;
                                                  return UCS_OK;
                                              }})},
      attributes_(attributes) {
    const auto [field_mask, operation] = load<Request>(request);
    if ((field_mask & Request::has_operation) == 0 || operation > Request::Operation::am_zcopy) {
        return;
    }
    double& bandwidth = attributes_.bandwidth.shared;
    bandwidth = 1 / (1 / bandwidth + extra_seconds_per_byte);
    if (operation == Request::Operation::am_zcopy && stock::is_older_than(16)) {
        attributes_.overhead += extra_seconds_per_fragment;
    }
}

}  // namespace ucshim::transport
