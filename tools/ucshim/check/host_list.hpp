#pragma once

#include <string>
#include <vector>

namespace ucshim::tool {

/// The hosts that some words name, each once, in order. A word is a name, or a list as Slurm and
/// pdsh write it: "login,node[01-04,09]". Fails if one is malformed.
std::vector<std::string> expand_hosts(const std::vector<std::string>& words);

}  // namespace ucshim::tool
