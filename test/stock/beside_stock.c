/* Our container and UD headers in one file with stock's ucp.h, in a program that loads only
 * libucs. */

#include <ucp/api/ucp.h>
#include <ucs/datastruct/arbiter.h>
#include <ucs/datastruct/conn_match.h>
#include <ucs/datastruct/frag_list.h>
#include <uct/ib/ud/base/ud_iface.h>

int main(void) {
    ucs_frag_list_t list;
    ucs_frag_list_elem_t first;
    ucs_frag_list_elem_t second;
    const int in_order = ucs_frag_list_init(0, &list, -1) == UCS_OK &&
                         ucs_frag_list_insert(&list, &second, 2) == UCS_FRAG_LIST_INSERT_SLOW &&
                         ucs_frag_list_insert(&list, &first, 1) == UCS_FRAG_LIST_INSERT_FIRST &&
                         ucs_frag_list_pull(&list) == &second;
    ucs_frag_list_cleanup(&list);
    return in_order ? 0 : 1;
}
