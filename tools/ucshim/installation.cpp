#include "installation.hpp"

#include <filesystem>

namespace ucshim::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view library_name = "libucshim.so." UCSHIM_VERSION;

fs::path library_folder() {
    const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
    const fs::path installed =
        (here / fs::path(UCSHIM_LIBDIR).lexically_relative(UCSHIM_BINDIR)).lexically_normal();
    const fs::path built = (here / "../../abi").lexically_normal();
    for (const fs::path& folder : {installed, built}) {
        if (fs::exists(folder / library_name)) {
            return folder;
        }
    }
    fail(UCS_ERR_NO_ELEM, "{} is not in {}; the program and the library must move together",
         library_name, installed.string());
}

}  // namespace

const transport::Module& module_of(std::string_view transport) {
    for (const transport::Module* module : modules) {
        if (module->transport == transport) {
            return *module;
        }
    }
    fail(UCS_ERR_INVALID_PARAM, "{:?} is not a transport; expected udp or ud_verbs", transport);
}

std::string library_path() {
    return library_folder() / library_name;
}

const wire::Provider& provider_of(const transport::Module& module) {
    return module.provider_beside(library_folder().string());
}

}  // namespace ucshim::tool
