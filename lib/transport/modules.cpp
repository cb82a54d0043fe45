#include "transport/modules.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "base/log.hpp"
#include "stock/variables.hpp"

namespace ucshim::transport {
namespace {

/// The real folder of the library, even if it was named by a link, or relative to a directory
/// that the program has since left. "$ORIGIN" would not do: UCX hooks dlopen, and so becomes
/// the caller whose origin counts.
std::string own_folder() {
    Dl_info self{};
    void* object = nullptr;
    std::array<char, PATH_MAX> path{};
    if (dladdr1(reinterpret_cast<void*>(&own_folder), &self, &object, RTLD_DL_LINKMAP) == 0 ||
        *static_cast<link_map*>(object)->l_name == '\0' ||
        dlinfo(object, RTLD_DI_ORIGIN, path.data()) != 0) {
        fail(UCS_ERR_NO_DEVICE, "wire modules are found only from within libucshim.so");
    }
    const std::string_view name = self.dli_fname;
    const std::string link = fmt::format("{}/{}", path.data(), name.substr(name.rfind('/') + 1));
    const std::string real = realpath(link.c_str(), path.data()) != nullptr ? path.data() : link;
    return real.substr(0, real.rfind('/'));
}

}  // namespace

const wire::Provider& Module::provider() const {
    return provider_beside(own_folder());
}

const wire::Provider& Module::provider_beside(std::string_view library_folder) const {
    // The loader counts references, so a second call only finds what the first one loaded.
    const std::string path = fmt::format("{}/ucshim/{}", library_folder, file);
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module != nullptr ? dlsym(module, "ucshim_wire_provider") : nullptr;
    if (entry == nullptr) {
        fail(UCS_ERR_NO_DEVICE, "{} is not available: {}", transport, dlerror() ?: path.c_str());
    }
    return *reinterpret_cast<decltype(&ucshim_wire_provider)>(entry)();
}

std::vector<wire::Device> Module::usable_devices() const {
    return usable_among(
        value_or_fail(provider().devices(stock::read_configuration(settings).settings())));
}

std::vector<wire::Device> Module::usable_among(std::vector<wire::Device> devices) const {
    std::erase_if(devices, [&](const wire::Device& device) {
        if (!device.skip_reason.empty()) {
            log::info("{} skips {}: {}", transport, device.name, device.skip_reason);
        }
        return !device.skip_reason.empty();
    });
    return devices;
}

}  // namespace ucshim::transport
