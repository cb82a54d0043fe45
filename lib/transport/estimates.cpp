#include "transport/estimates.hpp"

#include "base/bytes.hpp"
#include "stock/old_abi.hpp"

namespace ucshim::transport {
namespace {

// With tcp's own costs the threshold would still be lower, since a get saves one step of the
// handshake. This makes up for that, on every link from 100 Mbit/s to 100 Gbit/s.
constexpr double extra_latency_seconds = 65e-6;
// Without this for each zero-copy operation, UCP would register the memory of even the smallest
// message.
constexpr double zero_copy_seconds = 7.5e-6;
// Without tcp, this puts the threshold at about 240 KiB on a fast link. On veth, rendezvous has the
// better rate from 128 KiB, and the better latency from 256.
constexpr double extra_seconds_per_byte = 0.05e-9;

/// How `uct_perf_attr_t` starts in every release.
struct Request {
    static constexpr std::uint64_t has_operation = 1;
    enum class Operation : unsigned { am_short, am_bcopy, am_zcopy, put_zcopy = 5, get_zcopy = 8 };

    std::uint64_t field_mask;
    Operation operation;
};

bool is_zero_copy(Request::Operation operation) {
    using enum Request::Operation;
    return operation == am_zcopy || operation == put_zcopy || operation == get_zcopy;
}

/// What we report, as a share of tcp's overhead. For a caller that pipelines its sends, UCP picks a
/// protocol by overheads alone.
double share_of_overhead(Request::Operation operation) {
    switch (operation) {
    case Request::Operation::am_short:
        return 0.5;  // Cheaper than am_zcopy, which would otherwise take tiny messages.
    case Request::Operation::am_zcopy:
        return 0.97;  // Our fragments are that much smaller.
    default:
        return 1.03;  // So that am_zcopy's discount does not bring rendezvous forward.
    }
}

}  // namespace

Estimates::Estimates(const uct_iface_attr_t& own, const uct_iface_attr_t* replaced,
                     const void* request)
    : uct_iface_t{stock::to_stock_layout({.iface_query =
                                              [](uct_iface_h self, uct_iface_attr_t* answer) {
                                                  *answer =
                                                      static_cast<Estimates*>(self)->attributes_;
                                                  return UCS_OK;
                                              }})},
      attributes_(own) {
    const auto [field_mask, operation] = load<Request>(request);
    // Under older UCP, our own costs give a threshold far above tcp's 20 KiB.
    if ((field_mask & Request::has_operation) == 0 || stock::is_older_than(16)) {
        return;
    }
    if (replaced != nullptr) {
        attributes_.bandwidth = replaced->bandwidth;
        attributes_.latency = replaced->latency;
        attributes_.latency.c +=
            extra_latency_seconds + (is_zero_copy(operation) ? zero_copy_seconds : 0);
        attributes_.overhead = replaced->overhead * share_of_overhead(operation);
    } else if (operation <= Request::Operation::am_zcopy) {
        double& bandwidth = attributes_.bandwidth.shared;
        bandwidth = 1 / (1 / bandwidth + extra_seconds_per_byte);
    }
}

}  // namespace ucshim::transport
