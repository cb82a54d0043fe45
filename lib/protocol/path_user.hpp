#pragma once

#include "base/list.hpp"

namespace ucshim::protocol {

/// Whatever has packets on a peer's paths, and has to hear what becomes of them.
class PathUser : public ListHook<PathUser> {
public:
    virtual bool expects_answer() = 0;
    /// What is in flight is probably lost, and what was learnt of the old path no longer holds.
    virtual void on_path_changed() = 0;
    virtual void on_bulk_path_closed() = 0;
    virtual void on_peer_ended() = 0;

protected:
    ~PathUser() = default;
};

using PathUsers = List<PathUser, PathUser>;

}  // namespace ucshim::protocol
