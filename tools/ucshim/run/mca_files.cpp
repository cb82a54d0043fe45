#include "run/mca_files.hpp"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstdio>
#include <fstream>
#include <memory>
#include <sstream>

#include "base/setting_table.hpp"

namespace ucshim::tool {
namespace {

std::string output_of(const std::string& shell_command) {
    const auto finish = [](std::FILE* stream) { pclose(stream); };
    // NOLINTNEXTLINE(cert-env33-c): the caller quotes what is not its own.
    const std::unique_ptr<std::FILE, decltype(finish)> pipe(popen(shell_command.c_str(), "r"));
    std::string output;
    for (int byte = 0; pipe && (byte = std::fgetc(pipe.get())) != EOF;) {
        output += static_cast<char>(byte);
    }
    return output;
}

}  // namespace

McaFiles users_mca_files() {
    return {environment_variable("HOME") + "/.openmpi/mca-params.conf"};
}

McaFiles all_mca_files(const std::filesystem::path& launcher_folder) {
    // Without its components it answers in 5 ms, not 220.
    std::istringstream answer(output_of(
        "OMPI_MCA_mca_base_component_disable_dlopen=1 '" +
        boost::replace_all_copy((launcher_folder / "ompi_info").string(), "'", R"('\'')") +
        "' --parsable --level 9 --param mca base </dev/null 2>/dev/null"));
    constexpr std::string_view label = "mca:mca:base:param:mca_base_param_files:value:";
    McaFiles files = users_mca_files();
    for (std::string row; std::getline(answer, row);) {
        if (row.starts_with(label)) {
            // A value that holds a colon comes in quotes.
            const auto list = boost::trim_copy_if(row.substr(label.size()), boost::is_any_of("\""));
            boost::split(files, list, boost::is_any_of(","));
        }
    }
    return files;
}

std::string read_mca_parameter(const McaFiles& files, const std::string& name) {
    std::string value;
    for (auto path = files.begin(); path != files.end() && value.empty(); ++path) {
        // Within a file, the last row wins.
        std::ifstream file(*path);
        for (std::string row; std::getline(file, row);) {
            const std::size_t equals = row.find('=');
            if (equals != std::string::npos && boost::trim_copy(row.substr(0, equals)) == name) {
                value = boost::trim_copy(row.substr(equals + 1));
            }
        }
    }
    return value;
}

}  // namespace ucshim::tool
