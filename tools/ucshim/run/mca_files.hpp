#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// Open MPI's files of parameters.
namespace ucshim::tool {

/// In order of precedence.
using McaFiles = std::vector<std::string>;

McaFiles users_mca_files();

/// The user's and the site's, as the `ompi_info` in that folder names them. If the folder is empty,
/// it is the one on the PATH. Without an answer, they are the user's alone.
McaFiles all_mca_files(const std::filesystem::path& launcher_folder);

/// Empty if no file sets it.
std::string read_mca_parameter(const McaFiles& files, const std::string& name);

}  // namespace ucshim::tool
