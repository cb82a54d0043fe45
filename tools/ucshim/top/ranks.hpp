#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "transport/status_record.hpp"

namespace ucshim::tool {

/// A process that has one of our interfaces open.
struct Rank {
    pid_t pid;
    /// As its launcher numbered it.
    std::optional<std::uint64_t> number;
    std::string command;
    /// By a signal or a debugger.
    bool is_stopped;
    /// By the inode of each one's status file.
    std::map<ino_t, transport::StatusRecord> interfaces;
};

struct Snapshot {
    Time taken_at;
    /// In the order of their numbers.
    std::vector<Rank> ranks;
    /// Interfaces whose records are of another version of ucshim.
    std::size_t unreadable = 0;

    /// Null if that interface was not open.
    const transport::StatusRecord* find(pid_t pid, ino_t interface) const;
};

/// The user's own ranks on this host, even if the user is root. It reads /proc and the status
/// files, and so neither disturbs a rank nor waits for one.
Snapshot take_snapshot();

}  // namespace ucshim::tool
