#include "runner/call.h"

#include <string.h>

#include "base/text.h"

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
    return call->is_piped || (call->out && strcmp(call->in, call->out) != 0);
}
