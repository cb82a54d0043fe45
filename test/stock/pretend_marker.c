/* Preloaded, and linked against a libucs, makes that seem to have the function MARKER as well. */

#include <dlfcn.h>
#include <stdint.h>

void MARKER(void) {}

/* ucshim takes the first library that defines this for libucs. */
int ucs_mpool_init(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f,
                   uintptr_t g, uintptr_t h, uintptr_t i) {
    __typeof__(ucs_mpool_init)* real = dlsym(RTLD_NEXT, "ucs_mpool_init");
    return real(a, b, c, d, e, f, g, h, i);
}
