/* One qsort for every target, which keeps equal elements in order. Linked with --wrap=qsort. */
#include <stdlib.h>
#include <string.h>

typedef int comparison(const void *left, const void *right);

void __wrap_qsort(void *items, size_t count, size_t size, comparison *compare);

static void merge_sort(char *items, size_t count, size_t size, comparison *compare, char *spare)
{
    if (count < 2) return;
    char *middle = items + count / 2 * size;
    char *end = items + count * size;
    merge_sort(items, count / 2, size, compare, spare);
    merge_sort(middle, count - count / 2, size, compare, spare);
    char *left = items;
    char *right = middle;
    for (size_t i = 0; i < count; i++) {
        int takes_left = right == end || (left < middle && compare(left, right) <= 0);
        char **next = takes_left ? &left : &right;
        memcpy(spare + i * size, *next, size);
        *next += size;
    }
    memcpy(items, spare, count * size);
}

void __wrap_qsort(void *items, size_t count, size_t size, comparison *compare)
{
    if (count < 2 || size == 0) return;
    char *spare = malloc(count * size);
    if (!spare) abort();
    merge_sort(items, count, size, compare, spare);
    free(spare);
}
