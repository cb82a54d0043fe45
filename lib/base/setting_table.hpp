#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.hpp"

namespace ucshim {

/// A set of our transports, as bits.
enum class Transports { none = 0, udp = 1, ud_verbs = 2, both = 3 };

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
        /// The transports that it configures.
        Transports users;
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
/// The settings of stock's ud_verbs that have no effect on ours. A program may set and get them.
std::span<const Setting> inert_settings();

/// Reads a variable. Job scripts clear one with NAME=, so blank text stands for unset.
using VariableReader = std::string (*)(const std::string& name);

std::string environment_variable(const std::string& name);

/// Settings together with the text that each was given as, for reading and changing by name.
class Configuration {
public:
    /// The defaults.
    Configuration();

    /// Reads the UCSHIM_ variables and those of `transports`, so that a bad value stops only the
    /// transports that it concerns. Fails with the name, the value and what is accepted. With a
    /// `prefix`, PREFIX_UCX_NAME overrides UCX_NAME. The first call warns about UCSHIM_ variables
    /// that name no setting.
    static Configuration from_environment(std::string_view prefix = {},
                                          VariableReader read = &environment_variable,
                                          Transports transports = Transports::both);

    /// The settings whose name, in any form that stock takes, matches a shell pattern.
    static std::vector<const Setting*> find_all(std::string_view pattern);
    /// The first of those, or null.
    static const Setting* find(std::string_view name);

    /// Fails as `from_environment` does.
    void set(const Setting& setting, std::string_view value);
    /// The same, naming `variable` if it fails.
    void set(const Setting& setting, std::string_view value, std::string_view variable);
    std::string get(const Setting& setting) const;

    /// Stock before 1.19 does not require a route to a RoCE peer. After this call, neither do we,
    /// unless the user has set ROCE_REACHABILITY_MODE.
    void drop_default_route_check();

    const Settings& settings() const { return settings_; }

private:
    Settings settings_{};
    /// The texts of the settings that are not at their defaults.
    std::map<const Setting*, std::string> given_;
};

/// One sentence for each UCSHIM_ variable in the environment that names no setting.
std::vector<std::string> unknown_variables();

}  // namespace ucshim
