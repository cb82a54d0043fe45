#pragma once

#include "wire/wire.hpp"

namespace ucshim::wire::verbs {

/// A domain is an HCA, such as "mlx5_0", and a device one of its ports, such as "mlx5_0:1".
const Provider& provider();

}  // namespace ucshim::wire::verbs
