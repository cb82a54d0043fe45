#include "containers/arbiter.hpp"

namespace ucshim {

void Arbiter::print(std::FILE* stream) const {
    constexpr int most_groups = 101;
    std::fprintf(stream, "arbiter %p:%s\n", static_cast<const void*>(this),
                 empty() ? " empty" : "");

    RingLink* turn = turns_.next;
    for (int groups = 0; turn != &turns_ && groups < most_groups; ++groups, turn = turn->next) {
        const Group* const group = owner(*turn).group_;
        std::fprintf(stream, "  group %p:", static_cast<const void*>(group));
        group->for_each([&](const Element& element) {
            std::fprintf(stream, " %p", static_cast<const void*>(&element));
        });
        std::fputc('\n', stream);
    }
    if (turn != &turns_) {
        std::fputs("  and more\n", stream);
    }
}

}  // namespace ucshim
