/* The things that an experiment can change about a build, and what each says if it helps. */
#ifndef MATRIX_CHANGE_H
#define MATRIX_CHANGE_H

/* Those before CHANGE_REMEDIES are tried in this order. */
enum change {
    CHANGE_NO_CONTRACTION,
    CHANGE_SSE,
    CHANGE_SIGNED_CHAR,
    CHANGE_STABLE_QSORT,
    CHANGE_STABLE_CXX_SORT,
    CHANGE_ONE_LIBM,
    CHANGE_ZEROED_LOCALS,
    CHANGE_WRAPPING,
    CHANGE_NO_ALIASING,
    CHANGE_REMEDIES,
    CHANGE_SANITIZER = CHANGE_REMEDIES,
    CHANGE_SATURATION,
    CHANGE_COUNT
};

/* A set of changes has one bit for each. */
#define CHANGE_BIT(change) (1u << (change))

struct change_def {
    const char *cause;
    const char *done; /* "with ...", the targets agree */
    const char *fix;
    const char *flags, *link_flags;
    const char *shim; /* a file of runner/shims to link, or to include first */
};

extern const struct change_def change_defs[CHANGE_COUNT];

#endif
