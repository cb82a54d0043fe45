#include "wire/udp/provider.hpp"

const ucshim::wire::Provider* ucshim_wire_provider() {
    return &ucshim::wire::udp::provider();
}
