/* The reader of a recording's text form. */
#include "format/jsonl.h"
#include "fuzz/target.h"

static const struct entry *next(void *reader, struct problem *problem)
{
    return jsonl_reader_next(reader, problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor cursor = {data, size, false};
    struct problem problem;
    struct jsonl_reader *reader = jsonl_reader_open(source_of_cursor(&cursor), &problem);
    if (!reader) return 0;
    consume((struct any_reader){jsonl_reader_header(reader), reader, next});
    jsonl_reader_free(reader);
    return 0;
}
