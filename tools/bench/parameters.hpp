#pragma once

#include <ctime>
#include <map>

#include "sample.hpp"

/// The command line and the output that the pattern programs share:
///
///     PROGRAM PATTERN NAME=VALUE...
///
/// runs one pattern, prints `result NAME FIGURE` for each of its figures, and then `done`.
namespace bench {

class Parameters {
public:
    Parameters(int argc, char** argv) : pattern_(argc > 1 ? argv[1] : "") {
        for (const std::string_view text : std::span(argv, argc).subspan(std::min(argc, 2))) {
            const std::size_t equals = text.find('=');
            values_.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
    }

    const std::string& pattern() const { return pattern_; }

    const std::string& text(const std::string& name) const {
        if (!values_.contains(name)) {
            die("the pattern '" + pattern_ + "' needs " + name + "=VALUE");
        }
        return values_.at(name);
    }

    int count(const std::string& name) const { return parse_number<int>(text(name)); }
    double number(const std::string& name) const { return parse_number<double>(text(name)); }

private:
    std::string pattern_;
    std::map<std::string, std::string> values_;
};

inline void report(const char* name, double figure) {
    std::printf("result %s %.6g\n", name, figure);
}

inline double seconds_on(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace bench
