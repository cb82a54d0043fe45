// Each setting at the ends of its range: traffic gets through, or the interface refuses to open
// and names the setting.

#include <catch2/catch.hpp>

#include "base/error.hpp"
#include "base/setting_table.hpp"
#include "node.hpp"

namespace ucshim::test {
namespace {

/// Together these reach both ends of every range.
constexpr std::array extremes{"0",   "1",    "2",    "15",    "16",     "127", "128",  "255",
                              "512", "1025", "4096", "64k",   "0xffff", "1g",  "1e20", "inf",
                              "1ns", "y",    "n",    "0-127", "huge",   "heap"};

/// Tiny and large messages, each way, and enough of them to lose several.
void exchange() {
    Node left;
    Node right;
    const Nodes both{&left, &right};
    for (const auto& [from, to, size] :
         {std::tuple(&left, &right, std::size_t{16}),
          std::tuple(&right, &left,
                     std::min<std::size_t>(left.attributes.cap.am.max_short, 4000))}) {
        uct_ep_h endpoint = from->connect(*to);
        constexpr std::size_t count = 60;
        for (std::size_t index = 0; index < count; ++index) {
            send(both, endpoint, numbered(index, size));
        }
        flush(both, endpoint);
        run_until(both, [to = to] { return to->received.size() == count; });
        if (!is_stream(to->received, size)) {
            throw std::runtime_error("the messages are wrong");
        }
    }
    if (left.attributes.dev_num_paths == 0) {
        throw std::runtime_error("the interface has no path");
    }
}

/// Some values mean just what they say, and so stop traffic or slow it down without bound.
bool is_meant_to_hurt(const Setting& setting, const char* value) {
    Configuration configuration;
    configuration.set(setting, value);
    const Settings::Ud& ud = configuration.settings().ud;
    return ud.timeout < std::chrono::seconds(10) || ud.timer_tick > std::chrono::milliseconds(10);
}

TEST_CASE("every accepted value works, or is refused by name") {
    const bool is_verbs = transport_name() == "ud_verbs";
    const Variable loss("TEST_DEVICE_LOSS", "3");
    const Variable lids("TEST_DEVICE_LMC", "7");
    std::size_t tried = 0;
    for (const Setting& setting : all_settings()) {
        const Transports users = setting.type.users;
        // Two interfaces cannot share one port.
        if (users == Transports::none ||
            users == (is_verbs ? Transports::udp : Transports::ud_verbs) ||
            setting.name == "UDP_PORT_RANGE") {
            continue;
        }
        const std::string name = setting.variables().back();
        std::vector<const char*> accepted;
        std::ranges::copy_if(extremes, std::back_inserter(accepted), [&](const char* value) {
            return attempt([&] { return !is_meant_to_hurt(setting, value); }).value_or(false);
        });
        for (const char* value : accepted) {
            const Variable variable(name.c_str(), value);
            const Variable roce("TEST_DEVICE_ROCE", setting.name.starts_with("ROCE") ? "y" : "n");
            Child child([](Child&) { exchange(); });
            const bool works = child.wait() == 0;
            const std::string log = child.log();
            CAPTURE(name, value, log);
            CHECK((works || log.find(setting.name) != std::string::npos));
            ++tried;
        }
    }
    CHECK(tried > 30);
}

}  // namespace
}  // namespace ucshim::test
