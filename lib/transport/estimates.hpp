#pragma once

#include <uct/api/uct.h>

namespace ucshim::transport {

/// A stand-in for an interface, which answers `iface_query` with the costs of one operation.
/// Stock's generic `uct_iface_estimate_perf` needs nothing else, and knows its own structs, whose
/// layouts change between releases.
///
/// UCP derives its rendezvous threshold from these costs. Ranks that all send before they receive
/// deadlock above that threshold, so it must not be lower than on the transport that we replace.
class Estimates : public uct_iface_t {
public:
    /// `replaced` is null unless stock's tcp is open on the same device. `request` is the caller's
    /// `uct_perf_attr_t`.
    Estimates(const uct_iface_attr_t& own, const uct_iface_attr_t* replaced, const void* request);

private:
    uct_iface_attr_t attributes_;
};

}  // namespace ucshim::transport
