/* simctl's recorder, as one generated file. <simctl/recorder.h> is its manual. Compile it as C99 or
 * later, with the folder that holds simctl/ on the include path.
 *
 * It is under simctl's licence (MIT), and contains xxHash, whose own licence is further down.
 * `simctl compare --matrix` links a recorder of its own, and empties this one with a macro.
 */
#if !defined _POSIX_C_SOURCE && !defined _WIN32 && !defined __APPLE__
#define _POSIX_C_SOURCE 200809L /* NOLINT: the name is POSIX's */
#endif

#ifdef __clang__
#pragma clang diagnostic ignored "-Wunused-function" /* inline ones, from headers */
#endif

#include <simctl/recorder.h>
