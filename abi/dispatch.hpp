#pragma once

#include <algorithm>
#include <vector>

#include "base/guard.hpp"
#include "stock/stock.hpp"

/// Every UCT entry point serves our own handles and forwards all others. Under an unsupported
/// UCX we never hand any out, so everything is forwarded.

/// Calls libuct's own definition of `name`.
#define UCSHIM_FORWARD(name, ...) UCSHIM_STOCK(uct, name)(__VA_ARGS__)

namespace ucshim::abi {

/// Hands a list to C. Under a supported UCX, every list that the caller gets is made here.
template <class T>
ucs_status_t give_list(const std::vector<T>& items, T** list_p, unsigned* count_p) {
    *list_p = new T[items.size()];
    std::copy(items.begin(), items.end(), *list_p);
    *count_p = items.size();
    return UCS_OK;
}

}  // namespace ucshim::abi
