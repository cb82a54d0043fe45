#include "transport/look_pace.hpp"

#include <catch2/catch.hpp>

using namespace std::chrono_literals;
using namespace ucshim;
using transport::LookPace;

TEST_CASE("looks become rare only while each finds the application in the library") {
    LookPace pace;
    const Time start(1h);
    Time now = start;
    Duration pause{};
    for (; now < start + 1s; now += pause) {
        pause = pace.after_look(now, now - 100us);
        REQUIRE(pause >= LookPace::shortest);
        REQUIRE(pause <= std::max(LookPace::shortest, (now - start) / 4));
    }
    CHECK(pause == LookPace::longest);
    CHECK(pace.after_look(now, now - 2ms) == LookPace::shortest);
    CHECK(pace.after_look(now + 1s, now + 1s) == LookPace::shortest);
}
