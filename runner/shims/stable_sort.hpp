// Included ahead of a C++ game, so that its std::sort keeps equal elements in order. The headers
// with a `sort` of their own come first, and keep it.
#ifdef __cplusplus
#include <algorithm>
#include <forward_list>
#include <list>
#define sort(...) stable_sort(__VA_ARGS__)
#endif
