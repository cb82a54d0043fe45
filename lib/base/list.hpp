#pragma once

#include <boost/intrusive/list.hpp>

namespace ucshim {

/// Makes a class a member of at most one `List` with this tag. Destruction takes it out.
template <class Tag = void>
using ListHook =
    boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                     boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

/// A doubly linked list that does not own its members.
template <class T, class Tag = void>
class List : public boost::intrusive::list<T, boost::intrusive::base_hook<ListHook<Tag>>,
                                           boost::intrusive::constant_time_size<false>> {
public:
    /// Faster than Boost's, which also tests for an uninitialised head.
    bool empty() const { return this->begin() == this->end(); }
};

}  // namespace ucshim
