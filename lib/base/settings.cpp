#include "base/settings.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <cstdlib>
#include <mutex>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/parse.hpp"
#include "base/setting_table.hpp"

namespace ucshim {
namespace {

constexpr std::string_view own_prefix = "UCSHIM_";

std::vector<std::string_view> prefixes(Setting::Scope scope) {
    switch (scope) {
    case Setting::Scope::tcp:
        return {"UCX_TCP_"};
    case Setting::Scope::device:
        return {"UCX_IB_"};
    case Setting::Scope::cache:
        return {"UCX_IB_", "UCX_"};
    case Setting::Scope::ud:
        return {"UCX_UD_VERBS_", "UCX_UD_"};
    case Setting::Scope::ib:
        return {"UCX_UD_VERBS_", "UCX_UD_", "UCX_IB_"};
    default:
        return {own_prefix};
    }
}

/// As `Setting::variables`, with those under an application's `prefix` in front.
std::vector<std::string> variables_under(std::string_view prefix, const Setting& setting) {
    std::vector<std::string> names;
    const std::vector<std::string> plain = setting.variables();
    if (!prefix.empty() && setting.scope != Setting::Scope::ucshim) {
        for (const std::string& name : plain) {
            names.push_back(fmt::format("{}_{}", prefix, name));
        }
    }
    names.insert(names.end(), plain.begin(), plain.end());
    return names;
}

bool is_needed(const Setting& setting, Transports transports) {
    return setting.scope == Setting::Scope::ucshim ||
           (static_cast<unsigned>(setting.type.users) & static_cast<unsigned>(transports)) != 0;
}

/// What uct_config_modify and uct_config_get know the setting by.
std::vector<std::string> names_of(const Setting& setting) {
    const std::string bare(setting.name);
    std::vector<std::string> names{bare};
    for (const std::string& variable : setting.variables()) {
        names.push_back(variable);
        if (variable.starts_with("UCX_")) {
            names.push_back(variable.substr(4));
        }
    }
    // Stock's uct_config_get wants the prefixes of all the nested tables that lead to a setting.
    if (setting.scope == Setting::Scope::ib) {
        names.push_back("UD_IB_" + bare);
    } else if (setting.scope == Setting::Scope::ud) {
        names.push_back("UD_UD_" + bare);
    }
    return names;
}

}  // namespace

std::vector<std::string> Setting::variables() const {
    std::vector<std::string> names;
    for (const std::string_view prefix : prefixes(scope)) {
        names.push_back(std::string(prefix).append(name));
    }
    return names;
}

std::string environment_variable(const std::string& name) {
    return std::getenv(name.c_str()) ?: "";
}

std::vector<std::string> unknown_variables() {
    std::vector<std::string> known;
    for (const Setting& setting : all_settings()) {
        if (setting.scope == Setting::Scope::ucshim) {
            known.push_back(setting.variables().back());
        }
    }
    std::vector<std::string> complaints;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view assignment = *entry;
        const std::string_view name = assignment.substr(0, assignment.find('='));
        if (parse::normalised(name).starts_with(parse::normalised(own_prefix)) &&
            std::find(known.begin(), known.end(), name) == known.end()) {
            complaints.push_back(fmt::format("{} is not a setting; the settings are {}", name,
                                             boost::join(known, ", ")));
        }
    }
    return complaints;
}

Configuration::Configuration() {
    for (const Setting& setting : all_settings()) {
        setting.type.assign(settings_, setting.default_value);
    }
}

Configuration Configuration::from_environment(std::string_view prefix, VariableReader read,
                                              Transports transports) {
    static std::once_flag warned;
    std::call_once(warned, [] {
        for (const std::string& complaint : unknown_variables()) {
            log::warn("{}", complaint);
        }
    });

    Configuration configuration;
    for (const Setting& setting : all_settings()) {
        if (!is_needed(setting, transports)) {
            continue;
        }
        bool is_set = false;
        for (const std::string& variable : variables_under(prefix, setting)) {
            // Overridden variables are read too: stock UCX warns of any that nobody has read.
            const std::string value = read(variable);
            if (!is_set && !parse::normalised(value).empty()) {
                configuration.set(setting, value, variable);
                is_set = true;
            }
        }
    }
    return configuration;
}

std::vector<const Setting*> Configuration::find_all(std::string_view pattern) {
    const std::string wanted = parse::normalised(pattern);
    const auto matches = [&](const std::string& name) {
        return fnmatch(wanted.c_str(), parse::normalised(name).c_str(), 0) == 0;
    };
    std::vector<const Setting*> found;
    for (const std::span<const Setting> table : {all_settings(), inert_settings()}) {
        for (const Setting& setting : table) {
            if (std::ranges::any_of(names_of(setting), matches)) {
                found.push_back(&setting);
            }
        }
    }
    return found;
}

const Setting* Configuration::find(std::string_view name) {
    const std::vector<const Setting*> found = find_all(name);
    return found.empty() ? nullptr : found.front();
}

void Configuration::set(const Setting& setting, std::string_view value) {
    set(setting, value, setting.variables().back());
}

void Configuration::set(const Setting& setting, std::string_view value, std::string_view variable) {
    if (!setting.type.assign(settings_, value)) {
        fail(UCS_ERR_INVALID_PARAM, "{}={:?} is not valid; expected {}", variable, value,
             setting.type.accepted());
    }
    given_[&setting] = parse::normalised(value);
}

void Configuration::drop_default_route_check() {
    static const Setting* const mode = find("ROCE_REACHABILITY_MODE");
    if (given_.emplace(mode, "").second) {
        settings_.verbs.roce_reachability.reset();
    }
}

std::string Configuration::get(const Setting& setting) const {
    const auto given = given_.find(&setting);
    return given != given_.end() ? given->second : std::string(setting.default_value);
}

Settings Settings::defaults() {
    return Configuration().settings();
}

Settings Settings::from_environment(std::string_view prefix) {
    return Configuration::from_environment(prefix).settings();
}

}  // namespace ucshim
