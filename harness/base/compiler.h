/* Hints for speed, which a compiler that lacks them does without. */
#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

/* Before a loop that runs up to 16 times, once it is vector code. clang needs no telling. */
#if defined __GNUC__ && __GNUC__ >= 8
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define UNROLLED
#endif

#ifdef __GNUC__
#define ALWAYS_INLINE __attribute__((always_inline)) inline
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define ALWAYS_INLINE inline
#define PREFETCH(address) ((void)(address))
#endif

#if defined __GNUC__ || defined _MSC_VER
#define UNALIASED __restrict
#else
#define UNALIASED
#endif

#endif
