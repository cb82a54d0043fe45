#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.hpp"

namespace ucshim {

/// One row of the table of settings.
struct Setting {
    /// Which prefixes its variable may have.
    enum class Scope {
        ucshim,  ///< UCSHIM_
        tcp,     ///< UCX_TCP_
        device,  ///< UCX_IB_
        cache,   ///< UCX_IB_, UCX_
        ud,      ///< UCX_UD_VERBS_, UCX_UD_
        ib,      ///< UCX_UD_VERBS_, UCX_UD_, UCX_IB_
    };

    struct Type {
        std::string (*accepted)();
        /// Returns false, and changes nothing, if the value is not accepted.
        bool (*assign)(Settings&, std::string_view value);
    };

    Scope scope;
    std::string_view name;  ///< without a prefix
    std::string_view default_value;
    Type type;
    std::string_view help;

    /// The variables that set it, strongest first. The last is its usual name.
    std::vector<std::string> variables() const;
};

std::span<const Setting> all_settings();

/// Reads a variable. Job scripts clear one with NAME=, so blank text stands for unset.
using VariableReader = std::string (*)(const std::string& name);

std::string environment_variable(const std::string& name);

/// Settings together with the text that each was given as, for reading and changing by name.
class Configuration {
public:
    /// The defaults.
    Configuration();

    /// Fails with the name, the value and what is accepted. With a `prefix`, PREFIX_UCX_NAME
    /// overrides UCX_NAME. The first call warns about UCSHIM_ variables that name no setting.
    static Configuration from_environment(std::string_view prefix = {},
                                          VariableReader read = &environment_variable);

    /// Takes a variable's name, with or without its prefixes. Returns null for an unknown one.
    static const Setting* find(std::string_view name);

    /// Fails as `from_environment` does.
    void set(const Setting& setting, std::string_view value);
    /// The same, naming `variable` if it fails.
    void set(const Setting& setting, std::string_view value, std::string_view variable);
    const std::string& get(const Setting& setting) const;

    /// For a host that asks for no route to a RoCE peer: nor do we, unless the user has said so.
    void drop_default_route_check();

    const Settings& settings() const { return settings_; }

private:
    Settings settings_{};
    std::vector<std::string> texts_;  ///< in the table's order
    std::vector<bool> is_given_;      ///< likewise
};

/// One sentence for each UCSHIM_ variable in the environment that names no setting.
std::vector<std::string> unknown_variables();

}  // namespace ucshim
