#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

namespace ucshim::test {

/// A forked process that runs `body` and exits normally. Pipes carry one value at a time.
class Child {
public:
    explicit Child(const std::function<void(Child& parent)>& body);
    Child(const Child&) = delete;
    /// Kills it, if it is still there.
    ~Child();

    template <class T>
    void tell(const T& value) const {
        transfer(const_cast<T*>(&value), sizeof value, true);
    }
    template <class T>
    T hear() const {
        T value{};
        transfer(&value, sizeof value, false);
        return value;
    }

    void signal(int number) const;
    void wait_until_stopped() const;
    /// As from `waitpid`.
    int wait();
    /// What it has written to stderr.
    std::string log() const;

private:
    void transfer(void* data, std::size_t size, bool is_write) const;

    pid_t pid_ = 0;
    int socket_ = -1;
    int log_ = -1;
};

}  // namespace ucshim::test
