// The input is a script for a user who puts and gets, and for a peer that knows the connection's
// secrets and the keys, and sends whatever it likes by message and by stream. Each buffer is a heap
// block of its own and is freed when it is given back, so ASan sees any access outside or after.

#include <list>

#include "fuzz/script.hpp"
#include "fuzz/targets.hpp"
#include "rma/host.hpp"

namespace ucshim::fuzz {
namespace {

using namespace simulation;

class RmaSession {
public:
    explicit RmaSession(Bytes input) : script_(input) {
        network_.run_for(1ms);
        for (const rma::Rights rights : {rma::Rights{true, true}, {true, false}, {false, true}}) {
            Region& region = regions_.emplace_back(Region{patterned(20'000, 0)});
            region.target = ours_.expose(region.memory, rights);
        }
    }

    void play() {
        for (unsigned step = 0; step < 40 && !script_.is_over() && ours_.failures.empty(); ++step) {
            act(script_.take());
            theirs_.run();
            ours_.run();
            network_.run_for(1us * (1U << script_.take() % 12));
        }
        ours_.transfers.cancel(connection_);
        ours_.run();
        require(std::ranges::all_of(operations_, &Memory::empty, &Operation::memory),
                "a completion never came");
        require(regions_[1].memory.empty() || regions_[1].memory == patterned(20'000, 0),
                "memory was written without the right");
    }

private:
    struct Region {
        Memory memory;
        rma::Target target;
    };
    struct Operation {
        Memory memory;
        Outcome outcome;
    };

    /// Near the edges of a region, mostly.
    std::uint64_t any_length() {
        return script_.take() % 8 == 0 ? script_.take<std::uint64_t>()
                                       : script_.take() % 3 * 10'000 + script_.offset();
    }
    rma::Target any_target() {
        rma::Target target = regions_[script_.take() % regions_.size()].target;
        target.address += any_length();
        return target;
    }
    rma::Part any_part() {
        const rma::Target target = any_target();
        return {{target.key, target.address, any_length()}, any_length(), any_length()};
    }

    void act(unsigned code) {
        switch (code % 8) {
        case 0:
            return start();
        case 1: {
            Region& region = regions_[script_.take() % regions_.size()];
            ours_.regions.remove(region.target.key);
            region.memory = Memory();
            return;
        }
        case 2:
            return code < 64 ? ours_.transfers.cancel(connection_)
                             : ours_.transfers.fence(&connection_);
        case 3:
            return ask_by_stream();
        default:
            return send_any(static_cast<rma::Type>(script_.take() % 11));
        }
    }

    void start() {
        if (connection_.admit() != UCS_OK) {
            return;
        }
        Operation& operation =
            operations_.emplace_back(Operation{Memory(1 + script_.take() * 100)});
        operation.outcome.then = [&operation] { operation.memory = Memory(); };
        script_.take() % 2 == 0
            ? ours_.transfers.put(connection_, exposed_, operation.memory, &operation.outcome)
            : ours_.transfers.get(connection_, exposed_, operation.memory, &operation.outcome);
    }

    void send_any(rma::Type type) {
        const rma::Part part = any_part();
        const rma::PullRequest pull{{part.whole.key, part.whole.address},
                                    {exposed_.key, exposed_.address, part.length}};
        const Memory data(script_.take() * 80);
        const rma::OperationId id{script_.take() % 8U | script_.take() % 2U << 31};
        if (back_.state() == Connection::State::connected) {
            rma::send(theirs_.engine, back_, type, id,
                      type == rma::Type::read   ? bytes_of(part)
                      : type == rma::Type::pull ? bytes_of(pull)
                      : type == rma::Type::put  ? bytes_of(pull.target)
                                                : Bytes(),
                      script_.take() % 2 == 0 ? Bytes() : data);
        }
    }

    void ask_by_stream() {
        if (!stream_ || script_.take() % 4 == 0) {
            stream_ = theirs_.link.open_stream(back_.peer()->path(), address_of(1), ours_.token());
        }
        const rma::Part part = any_part();
        stream_->write(bytes_of(part).first(sizeof part - script_.take() / 250), false);
        Memory answer(script_.take() * 100 + 1);
        stream_->read(answer);
    }

    Script script_;
    Network network_{0};
    std::vector<Region> regions_;
    std::list<Operation> operations_;
    Memory their_memory_ = Memory(30'000);
    RmaHost ours_{network_, 1};
    RmaHost theirs_{network_, 2};
    const rma::Target exposed_ = theirs_.expose(their_memory_);
    Connection& connection_ = ours_.connect(theirs_);
    Connection& back_ = theirs_.connect(ours_);
    std::unique_ptr<ByteStream> stream_;
};

}  // namespace

void drive_transfers(Bytes input) {
    RmaSession(input).play();
}

}  // namespace ucshim::fuzz
