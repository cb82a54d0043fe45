#include "transport/device_list.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "base/parse.hpp"

namespace ucshim::transport {
namespace {

/// Case matters, as it does to UCX.
bool is_named(const wire::Device& device, const std::string& name) {
    return name == device.name || name == device.domain;
}

}  // namespace

DeviceList::DeviceList(const std::string& text) {
    const std::string clean = parse::normalised(text);
    const bool is_everything = clean.empty() || clean == "all";
    is_negated_ = is_everything || clean.starts_with('^');
    if (!is_everything) {
        boost::split(names_, text, boost::is_any_of("^, \t"));
        std::erase(names_, "");
    }
}

bool DeviceList::allows(const wire::Device& device) const {
    const auto names_it = [&](const std::string& name) { return is_named(device, name); };
    return std::ranges::any_of(names_, names_it) != is_negated_;
}

std::vector<std::string> DeviceList::missing_from(std::span<const wire::Device> devices) const {
    std::vector<std::string> missing = names_;
    std::erase_if(missing, [&](const std::string& name) {
        const auto has_it = [&](const wire::Device& device) { return is_named(device, name); };
        return is_negated_ || std::ranges::any_of(devices, has_it);
    });
    return missing;
}

}  // namespace ucshim::transport
