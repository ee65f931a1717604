#include "runner/call.h"

#include <string.h>
#if defined __unix__ || defined __APPLE__
#include <sys/stat.h>
#endif

#include "base/text.h"

/* The C library alone can only compare the names. */
static bool is_one_file(const char *in, const char *out)
{
#if defined __unix__ || defined __APPLE__
    struct stat a;
    struct stat b;
    if (stat(in, &a) == 0 && stat(out, &b) == 0 && S_ISREG(a.st_mode) && a.st_ino != 0)
        return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
#endif
    return strcmp(in, out) == 0;
}

bool simctl_call_parse(struct call *call, char **words)
{
    *call = (struct call){.def.last_tick = UINT64_MAX};
    for (; *words; words++) {
        const char *word = *words;
        if (strcmp(word, "--describe") == 0) {
            call->describes = call->is_piped = true;
        } else if (strcmp(word, "--piped") == 0) {
            call->is_piped = true;
        } else if (strcmp(word, "--own-layout") == 0) {
            call->def.own_layout = true;
        } else if (strcmp(word, "--lean") == 0) {
            call->def.lean = true;
        } else if (strcmp(word, "--content") == 0 && words[1]) {
            call->content_path = *++words;
        } else if (strcmp(word, "--until") == 0 && words[1]) {
            if (!text_to_u64(*++words, &call->def.last_tick)) return false;
        } else if (strcmp(word, "--watchdog") == 0 && words[1]) {
            if (!text_to_u64(*++words, &call->watchdog_s)) return false;
        } else if (word[0] == '-' || call->out) {
            return false;
        } else {
            *(call->in ? &call->out : &call->in) = word;
        }
    }
    return call->is_piped || (call->out && !is_one_file(call->in, call->out));
}
