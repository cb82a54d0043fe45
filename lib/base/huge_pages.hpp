#pragma once

namespace ucshim {

/// Linux's two sources of huge pages.
enum class HugePages {
    reserved,     ///< hugetlb: the pool that the administrator has set aside
    transparent,  ///< THP
};

}  // namespace ucshim
