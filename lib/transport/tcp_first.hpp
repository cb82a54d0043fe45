#pragma once

#include <uct/api/uct.h>

#include <functional>

/// Makes a UCP client that connects by socket address make first contact over tcp, if tcp can.
///
/// Such a client sends the server the addresses of its own best transports on the device that the
/// connection manager names. It asks nobody about reachability, so a server without udp would
/// reject every client that has it. Once they are connected, both ends choose again from all their
/// transports, and move to udp if both have it. Where tcp has another IP family than the server's
/// address, it cannot connect, and udp alone makes contact.
///
/// UCP finds the candidates by comparing device names, and UCT gives no other say in the choice. So
/// the unwanted transport's name for the device is blanked while UCP compares. That name is in
/// UCP's own list of resources, which outlives the interfaces; `uct_iface_open` is given a pointer.
///
/// Before UCX 1.11 there is no resolve callback to do that in, and UCP's choice stands.
namespace ucshim::transport::tcp_first {

/// Takes any parameters, for an endpoint of ours or of stock's, and passes on the status.
ucs_status_t create_endpoint(const uct_ep_params_t& params,
                             const std::function<ucs_status_t()>& create);

}  // namespace ucshim::transport::tcp_first
