/* Macros that the other headers are written with. */

#ifndef UCSHIM_UCS_SYS_COMPILER_DEF_H
#define UCSHIM_UCS_SYS_COMPILER_DEF_H

#ifdef __cplusplus
#define BEGIN_C_DECLS extern "C" {
#define END_C_DECLS }
#else
#define BEGIN_C_DECLS
#define END_C_DECLS
#endif

#define UCS_S_PACKED __attribute__((packed))
#define UCS_V_UNUSED __attribute__((unused))
#define UCS_F_ALWAYS_INLINE inline __attribute__((always_inline))

#define UCS_BIT(_index) (1ul << (_index))
#define UCS_MASK(_width) (UCS_BIT(_width) - 1)

#define ucs_likely(_condition) __builtin_expect(_condition, 1)
#define ucs_unlikely(_condition) __builtin_expect(_condition, 0)

/* The struct that `_pointer` is the `_member` of. */
#define ucs_container_of(_pointer, _type, _member) \
    ((_type*)(void*)((char*)(_pointer) - __builtin_offsetof(_type, _member)))

#endif
