#include "wire/verbs/provider.hpp"

const ucshim::wire::Provider* ucshim_wire_provider() {
    return &ucshim::wire::verbs::provider();
}
