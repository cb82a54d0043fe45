#pragma once

#include <sys/random.h>

#include "base/error.hpp"

namespace ucshim {

template <class T>
T unpredictable() {
    T value{};
    check_errno(getrandom(&value, sizeof value, 0), "getrandom");
    return value;
}

}  // namespace ucshim
