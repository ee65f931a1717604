/* What gcc's C++ library wants of glibc and musl lacks. Debian has no C++ library built for musl.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <link.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

/* glibc's struct dl_find_object, as far as the unwinder reads it. */
struct found_object {
    uint64_t flags;
    void *start, *end, *link_map;
    uintptr_t unwind_table;
};

char __libc_single_threaded;
int __sprintf_chk(char *out, int flag, size_t capacity, const char *format, ...);
int find_object(void *address, struct found_object *found) __asm__("_dl_find_object");

__attribute__((weak)) uint32_t arc4random(void)
{
    uint32_t number = 0;
    if (getrandom(&number, sizeof number, 0) != sizeof number) abort();
    return number;
}

int __sprintf_chk(char *out, int flag, size_t capacity, const char *format, ...)
{
    (void)flag;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, capacity < INT32_MAX ? capacity : INT32_MAX, format, arguments);
    va_end(arguments);
    return length;
}

static int find_unwind_table(struct dl_phdr_info *object, size_t size, void *context)
{
    struct found_object *found = context;
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            found->unwind_table = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
    return 1;
}

/* The program is static, so every address is in its first object. */
int find_object(void *address, struct found_object *found)
{
    (void)address;
    *found = (struct found_object){0};
    dl_iterate_phdr(find_unwind_table, found);
    return found->unwind_table ? 0 : -1;
}
