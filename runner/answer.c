#include "runner/answer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

uint64_t simctl_running_tick;

void simctl_answer_begin(const char *kind)
{
    /* What the game printed goes first, so that the line goes out in one piece. */
    fflush(stdout);
    fputs(ANSWER_MARK, stdout);
    fputs(kind, stdout);
}

void simctl_answer_number(uint64_t number)
{
    printf(" %" PRIx64, number);
}

void simctl_answer_bytes(const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    char text[2 * ANSWER_DATA_SIZE + 1] = " ";
    size_t length = 1;
    for (size_t i = 0; i < size && i < ANSWER_DATA_SIZE; i++) {
        uint8_t byte = ((const uint8_t *)bytes)[i];
        text[length++] = digits[byte >> 4];
        text[length++] = digits[byte & 15];
    }
    fwrite(text, 1, length, stdout);
}

void simctl_answer_text(const char *text)
{
    simctl_answer_bytes(text, text ? strlen(text) : 0);
}

void simctl_answer_end(void)
{
    fputc('\n', stdout);
    fflush(stdout);
}
