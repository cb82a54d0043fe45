#include "host/variables.hpp"

#include <array>

#include "host/host.hpp"

namespace ucshim::host {
namespace {

/// An array of ucs_config_field_t, from the installed ucs/config/parser.h, with one text field.
/// The struct grows at its end, so the zeros are both its optional tail and the terminator.
struct OneFieldTable {
    const char* name;
    const char* default_value = "";
    const char* help = "";
    std::size_t offset = 0;
    int (*read)(const char*, void*, const void*) = [](const char* text, void* value, const void*) {
        return attempt([&] { *static_cast<std::string*>(value) = text; }) ? 1 : 0;
    };
    void* write = nullptr;
    void* clone = nullptr;
    void (*release)(void*, const void*) = [](void*, const void*) {};
    std::array<Word, 16> zeros{};
};

/// ucs_config_global_list_entry_t, from the same header.
struct ListEntry {
    const char* name = "ucshim";
    const char* prefix = nullptr;
    OneFieldTable* table;
    std::size_t size = sizeof(std::string);
    std::array<Word, 4> links_and_flags{};
};

template <class... Table>
ucs_status_t fill_options(void* options, Table... table) {
    static constinit Function<ucs_status_t(void*, Table..., int)> fill(
        Library::ucs, "ucs_config_parser_fill_opts");
    return fill(options, table..., /*ignore_errors=*/0);
}

}  // namespace

std::string read_variable(const std::string& name) {
    const Host& host = current();
    if (host.support != Support::supported) {
        return environment_variable(name);
    }
    const std::size_t split = name.find('_') + 1;
    const std::string prefix = name.substr(0, split);
    OneFieldTable table{.name = name.c_str() + split};
    ListEntry entry{.table = &table};
    std::string value;
    const ucs_status_t status = host.release.parser_takes_entry
                                    ? fill_options(&value, &entry, prefix.c_str())
                                    : fill_options(&value, &table, prefix.c_str(), entry.prefix);
    if (status != UCS_OK) {
        fail(status, "the host could not read {}", name);
    }
    return value;
}

Configuration read_configuration(const char* prefix) {
    auto configuration =
        Configuration::from_environment(prefix != nullptr ? prefix : "", &read_variable);
    if (!current().checks_routes()) {
        configuration.drop_default_route_check();
    }
    return configuration;
}

}  // namespace ucshim::host
