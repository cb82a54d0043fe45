#include "base/status.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace ucshim {

const char* describe(ucs_status_t status) noexcept {
    static constexpr std::pair<ucs_status_t, const char*> texts[] = {
        {UCS_OK, "Success"},
        {UCS_INPROGRESS, "Still in progress"},
        {UCS_ERR_NO_MESSAGE, "No message is waiting"},
        {UCS_ERR_NO_RESOURCE, "Out of resources for now"},
        {UCS_ERR_IO_ERROR, "Input or output failed"},
        {UCS_ERR_NO_MEMORY, "Out of memory"},
        {UCS_ERR_INVALID_PARAM, "Invalid parameter"},
        {UCS_ERR_UNREACHABLE, "The peer is unreachable"},
        {UCS_ERR_INVALID_ADDR, "Invalid address"},
        {UCS_ERR_NOT_IMPLEMENTED, "Not implemented"},
        {UCS_ERR_MESSAGE_TRUNCATED, "The message was cut short"},
        {UCS_ERR_NO_PROGRESS, "Nothing progressed"},
        {UCS_ERR_BUFFER_TOO_SMALL, "The buffer is too small"},
        {UCS_ERR_NO_ELEM, "No such element"},
        {UCS_ERR_SOME_CONNECTS_FAILED, "Some connections failed"},
        {UCS_ERR_NO_DEVICE, "No such device"},
        {UCS_ERR_BUSY, "Busy"},
        {UCS_ERR_CANCELED, "Cancelled"},
        {UCS_ERR_SHMEM_SEGMENT, "A shared memory segment failed"},
        {UCS_ERR_ALREADY_EXISTS, "Already exists"},
        {UCS_ERR_OUT_OF_RANGE, "Out of range"},
        {UCS_ERR_TIMED_OUT, "Timed out"},
        {UCS_ERR_EXCEEDS_LIMIT, "A limit was exceeded"},
        {UCS_ERR_UNSUPPORTED, "Not supported"},
        {UCS_ERR_REJECTED, "The peer rejected it"},
        {UCS_ERR_NOT_CONNECTED, "The endpoint is not connected"},
        {UCS_ERR_CONNECTION_RESET, "The peer reset the connection"},
        {UCS_ERR_ENDPOINT_TIMEOUT, "The peer stopped answering"},
    };
    const auto* found = std::find_if(std::begin(texts), std::end(texts),
                                     [&](const auto& each) { return each.first == status; });
    return found != std::end(texts) ? found->second : "Unknown status";
}

}  // namespace ucshim
