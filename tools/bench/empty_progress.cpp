// Measures a UCT progress call that finds nothing, in nanoseconds:
//
//     empty_progress TRANSPORT device=NAME interfaces=N seconds=S
#include "parameters.hpp"
#include "uct_setup.hpp"

int main(int argc, char** argv) try {
    const bench::Parameters parameters(argc, argv);
    bench::UctWorker worker(parameters.pattern().c_str(), parameters.text("device").c_str());
    for (int index = 0; index < parameters.count("interfaces"); ++index) {
        worker.open_interface();
    }
    const auto sample = [&] {
        return bench::steps_per_second(
            parameters.number("seconds"), [&] { worker.progress(); }, std::identity());
    };
    sample();
    bench::report("call_ns", 1e9 / sample());
    bench::report_done();
} catch (const std::exception& error) {
    bench::die(error.what());
}
