#include "gate/shard.h"

#include <string.h>

#include "base/text.h"

bool shard_parse(const char *text, struct shard *shard, struct problem *problem)
{
    char copy[32];
    uint64_t index = 0;
    uint64_t count = 0;
    text_copy(copy, sizeof copy, text ? text : "1/1");
    char *slash = strchr(copy, '/');
    if (slash) *slash = '\0';
    if (!slash || !text_to_u64(copy, &index) || !text_to_u64(slash + 1, &count) || index < 1 ||
        index > count || count > MAX_SHARDS)
        return FAIL_ASKING(problem, "--shard", VERDICT_USAGE,
                           "--shard takes I/N, with I from 1 to N and N at most %d, not \"%s\"",
                           MAX_SHARDS, text);
    *shard = (struct shard){(uint32_t)index, (uint32_t)count};
    return true;
}
