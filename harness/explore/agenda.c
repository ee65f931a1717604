#include "explore/agenda.h"

#include <math.h>
#include <string.h>

void agenda_add(struct agenda *agenda, uint32_t cell, float surprise)
{
    float steps = fminf(fmaxf(ceilf(4 * surprise), 0), AGENDA_RANKS - 1);
    buffer_append(&agenda->queues[AGENDA_RANKS - 1 - (uint32_t)steps], &cell, sizeof cell);
    buffer_append(&agenda->by_age, &cell, sizeof cell);
}

static void catch_up(struct agenda *agenda, const struct archive *archive, uint32_t group)
{
    uint32_t move_count = archive->repertoire.count;
    if (move_count == agenda->move_count && group == agenda->group) return;
    memset(agenda->passed, 0, sizeof agenda->passed);
    agenda->passed_by_age = agenda->passed_in_archive = 0;
    agenda->move_count = move_count;
    agenda->group = group;
}

static struct cell *if_waiting(const struct agenda *agenda, const struct archive *archive,
                               uint32_t number)
{
    struct cell *cell = table_item(&archive->cells, number);
    return cell->group == agenda->group && cell->moves_tried < agenda->move_count ? cell : NULL;
}

static struct cell *first_waiting(const struct agenda *agenda, const struct archive *archive,
                                  const struct buffer *queue, uint32_t *passed)
{
    for (; *passed < BUFFER_COUNT(*queue, uint32_t); ++*passed) {
        struct cell *cell = if_waiting(agenda, archive, BUFFER_ITEMS(*queue, uint32_t)[*passed]);
        if (cell) return cell;
    }
    return NULL;
}

struct cell *agenda_most_surprising(struct agenda *agenda, const struct archive *archive,
                                    uint32_t group)
{
    struct cell *cell = NULL;
    catch_up(agenda, archive, group);
    for (uint32_t rank = 0; rank < AGENDA_RANKS && !cell; rank++)
        cell = first_waiting(agenda, archive, &agenda->queues[rank], &agenda->passed[rank]);
    return cell;
}

struct cell *agenda_oldest(struct agenda *agenda, const struct archive *archive, uint32_t group)
{
    catch_up(agenda, archive, group);
    struct cell *cell = first_waiting(agenda, archive, &agenda->by_age, &agenda->passed_by_age);
    while (!cell && agenda->passed_in_archive < archive->cells.count) {
        cell = if_waiting(agenda, archive, agenda->passed_in_archive);
        agenda->passed_in_archive += !cell;
    }
    return cell;
}

void agenda_free(struct agenda *agenda)
{
    for (uint32_t rank = 0; rank < AGENDA_RANKS; rank++) buffer_free(&agenda->queues[rank]);
    buffer_free(&agenda->by_age);
}
