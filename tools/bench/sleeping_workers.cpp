// Measures an all-to-all among UCP workers that sleep on their descriptors, one thread each:
//
//     sleeping_workers alltoall workers=N size=BYTES seconds=S
//
// The figures are the CPU time of the whole process and the elapsed time, for each round.
#include <sys/resource.h>
#include <ucp/api/ucp.h>

#include <atomic>
#include <deque>
#include <thread>

#include "parameters.hpp"
#include "uct_setup.hpp"

namespace {

using bench::check;

class Worker {
public:
    Worker(ucp_context_h context, std::size_t size) : out_(size), in_(size) {
        // Serialized: the main thread makes and connects it, and another then uses it.
        const ucp_worker_params_t params{.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                         .thread_mode = UCS_THREAD_MODE_SERIALIZED};
        check(ucp_worker_create(context, &params, &worker_), "create a worker");
        std::size_t length = 0;
        check(ucp_worker_get_address(worker_, &address_, &length), "get an address");
    }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    ~Worker() {
        ucp_worker_release_address(worker_, address_);
        ucp_worker_destroy(worker_);
    }

    void connect(const Worker& peer) {
        const ucp_ep_params_t params{.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                     .address = peer.address_};
        check(ucp_ep_create(worker_, &params, &endpoints_.emplace_back()), "connect");
    }

    void exchange(ucp_tag_t round) {
        const ucp_request_param_t plain{};
        std::vector<ucs_status_ptr_t> requests;
        for (ucp_ep_h endpoint : endpoints_) {
            requests.push_back(
                ucp_tag_recv_nbx(worker_, in_.data(), in_.size(), round, ~ucp_tag_t(), &plain));
            requests.push_back(ucp_tag_send_nbx(endpoint, out_.data(), out_.size(), round, &plain));
        }
        for (ucs_status_ptr_t request : requests) {
            if (!UCS_PTR_IS_PTR(request)) {
                check(UCS_PTR_STATUS(request), "start a request");
                continue;
            }
            sleep_until([&] { return ucp_request_check_status(request) != UCS_INPROGRESS; });
            check(ucp_request_check_status(request), "complete a request");
            ucp_request_free(request);
        }
    }

    template <class Condition>
    void sleep_until(Condition holds) {
        while (!holds()) {
            if (ucp_worker_progress(worker_) == 0 && !holds()) {
                check(ucp_worker_wait(worker_), "wait");
            }
        }
    }

    void wake() { check(ucp_worker_signal(worker_), "signal"); }

private:
    ucp_worker_h worker_ = nullptr;
    ucp_address_t* address_ = nullptr;
    std::vector<ucp_ep_h> endpoints_;
    std::vector<char> out_;
    std::vector<char> in_;
};

/// tcp needs a socket or two for each pair of workers.
void allow_many_descriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

/// The first worker times the rounds. No other can be more than one round ahead of it.
void measure(Worker& worker, std::atomic<ucp_tag_t>& end, double seconds) {
    constexpr ucp_tag_t warm_up_rounds = 3;
    ucp_tag_t round = 0;
    while (round < warm_up_rounds) {
        worker.exchange(round++);
    }
    const double start = bench::now();
    const double cpu_start = bench::seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    while (round < end) {
        if (bench::now() >= start + seconds) {
            end = round + 1;
        }
        worker.exchange(round++);
    }
    const double ms_per_round = 1e3 / static_cast<double>(round - warm_up_rounds);
    bench::report("cpu_ms",
                  (bench::seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu_start) * ms_per_round);
    bench::report("round_ms", (bench::now() - start) * ms_per_round);
}

void run(std::deque<Worker>& workers, double seconds) {
    std::atomic<ucp_tag_t> end = ~ucp_tag_t();
    std::atomic<std::size_t> busy = workers.size();
    std::vector<std::jthread> threads;
    threads.reserve(workers.size());
    for (Worker& worker : workers) {
        threads.emplace_back([&] {
            if (&worker == &workers.front()) {
                measure(worker, end, seconds);
            } else {
                for (ucp_tag_t round = 0; round < end; ++round) {
                    worker.exchange(round);
                }
            }
            // What a worker has sent may need its progress until the last one has finished.
            if (--busy == 0) {
                std::ranges::for_each(workers, &Worker::wake);
            }
            worker.sleep_until([&] { return busy == 0; });
        });
    }
}

}  // namespace

int main(int argc, char** argv) {
    const bench::Parameters parameters(argc, argv);
    allow_many_descriptors();
    const ucp_params_t params{
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_MT_WORKERS_SHARED,
        .features = UCP_FEATURE_TAG | UCP_FEATURE_WAKEUP,
        .mt_workers_shared = 1};
    ucp_context_h context = nullptr;
    check(ucp_init(&params, nullptr, &context), "start UCP");

    std::deque<Worker> workers;
    for (int index = 0; index < parameters.count("workers"); ++index) {
        workers.emplace_back(context, parameters.count("size"));
    }
    // Each starts with its successor, so that they do not all send to one at a time.
    for (std::size_t index = 0; index < workers.size(); ++index) {
        for (std::size_t step = 1; step < workers.size(); ++step) {
            workers[index].connect(workers[(index + step) % workers.size()]);
        }
    }
    run(workers, parameters.number("seconds"));
    bench::report_done();
    workers.clear();
    ucp_cleanup(context);
}
