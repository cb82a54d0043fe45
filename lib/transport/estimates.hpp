#pragma once

#include <uct/api/uct.h>

namespace ucshim::transport {

/// A stand-in for an interface, which answers `iface_query` with the figures of one operation.
/// Stock's generic `uct_iface_estimate_perf` needs nothing else, and knows its own structs, whose
/// layouts change between releases.
///
/// UCP derives its rendezvous threshold from these, so messages are made to cost more than put and
/// get, whose large transfers have a faster carrier.
class Estimates : public uct_iface_t {
public:
    /// `request` is the caller's `uct_perf_attr_t`.
    Estimates(const uct_iface_attr_t& attributes, const void* request);

private:
    uct_iface_attr_t attributes_;
};

}  // namespace ucshim::transport
