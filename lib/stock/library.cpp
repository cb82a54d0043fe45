#include "stock/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <string>
#include <vector>

#include "base/log.hpp"

namespace ucshim::stock {
namespace {

/// A library is known by a function that every release of it defines and that we do not. File
/// names would miss the copies that Python wheels rename and that MPI libraries embed.
constexpr std::array<const char*, 4> landmarks{"ucs_mpool_init", "uct_base_iface_flush",
                                               "ucp_get_version", "uct_ib_iface_query"};

constinit std::array<std::atomic<void*>, landmarks.size()> handles{};

std::vector<std::string> loaded_objects() {
    std::vector<std::string> names;
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* list) {
            const auto add = [&] {
                static_cast<decltype(names)*>(list)->push_back(object->dlpi_name);
            };
            return attempt(add) ? 0 : 1;
        },
        &names);
    return names;
}

void* reopen(const char* path) {
    return dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
}

/// RTLD_NEXT would not do: it cannot see a library that was opened with RTLD_LOCAL.
void* open_definer_of(const char* symbol) {
    for (const std::string& name : loaded_objects()) {
        void* object = reopen(name.c_str());
        if (object == nullptr) {
            continue;
        }
        const void* address = dlsym(object, symbol);
        Dl_info definer{};
        void* handle = address != nullptr && dladdr(address, &definer) != 0
                           ? reopen(definer.dli_fname)
                           : nullptr;
        dlclose(object);
        if (handle != nullptr) {
            return handle;
        }
    }
    return nullptr;
}

/// Takes no lock of ours: a caller inside a library's constructor already holds the loader's.
void* handle_of(Library library) noexcept {
    const auto index = static_cast<std::size_t>(library);
    void* handle = handles[index].load();
    if (handle == nullptr) {
        handle = attempt([&] { return open_definer_of(landmarks[index]); }).value_or(nullptr);
        dlerror();  // our misses must not show up as the application's
    }
    if (handle != nullptr) {
        handles[index].store(handle);
    }
    return handle;
}

}  // namespace

bool is_loaded(Library library) noexcept {
    return handle_of(library) != nullptr;
}

void* find_symbol(Library library, const char* name) noexcept {
    void* handle = handle_of(library);
    void* address = handle != nullptr ? dlsym(handle, name) : nullptr;
    dlerror();
    return address;
}

void report_missing(const char* name) noexcept {
    log::error("{} was called for something that is not ours, and no loaded UCX defines it", name);
}

}  // namespace ucshim::stock
