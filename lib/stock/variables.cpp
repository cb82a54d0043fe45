#include "stock/variables.hpp"

#include <array>

#include "stock/stock.hpp"

namespace ucshim::stock {
namespace {

/// A settings table with one text field, laid out as in the installed ucs/config/parser.h.
///
/// Since a snapshot between 1.14 and 1.15, ucs_config_parser_fill_opts takes a list entry that
/// points to the table, where it once took the table itself. No symbol tells which, so this is
/// valid as either: an array of ucs_config_field_t, and a ucs_config_global_list_entry_t.
struct OneFieldTable {
    const char* name;
    /// As an entry: the table's prefix.
    const char* default_value = "";
    /// As an entry: the table. The parser reads the help text only to print it.
    const void* help = this;
    std::size_t offset = 0;
    int (*read)(const char*, void*, const void*) = [](const char* text, void* value, const void*) {
        return attempt([&] { *static_cast<std::string*>(value) = text; }) ? 1 : 0;
    };
    void* write = nullptr;
    /// As an entry: flags, which the parser sets.
    void* clone = nullptr;
    void (*release)(void*, const void*) = [](void*, const void*) {};
    /// The field's optional tail, which grows by release, and the table's terminator.
    std::array<Word, 16> zeros{};
};

/// The last two are a table prefix and `ignore_errors`, or only the latter. We pass zeros.
constinit Function<ucs_status_t(void* options, OneFieldTable*, const char* env_prefix, Word, Word)>
    fill_options(Library::ucs, "ucs_config_parser_fill_opts");

}  // namespace

std::string read_variable(const std::string& name) {
    if (current().support != Support::supported) {
        return environment_variable(name);
    }
    const std::size_t split = name.find('_') + 1;
    const std::string prefix = name.substr(0, split);
    OneFieldTable table{.name = name.c_str() + split};
    std::string value;
    const ucs_status_t status = fill_options(&value, &table, prefix.c_str(), 0, 0);
    if (status != UCS_OK) {
        fail(status, "stock UCX could not read {}", name);
    }
    return value;
}

Configuration read_configuration(Transports transports, const char* prefix) {
    auto configuration = Configuration::from_environment(prefix != nullptr ? prefix : "",
                                                         &read_variable, transports);
    if (!current().checks_routes()) {
        configuration.drop_default_route_check();
    }
    return configuration;
}

}  // namespace ucshim::stock
