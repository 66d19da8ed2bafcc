#include "tools/featctl/output/sequences.h"

#include <stdio.h>

#include "common/base/text.h"
#include "common/rpc/message.h"
#include "tools/featctl/output/render.h"
#include "tools/featctl/output/terminal.h"

static struct slice key_of_event(const Featd__V1__Sequence *sequence, size_t i)
{
    return slice_of_binary(sequence->rows[i]->key.len > 0 ? sequence->rows[i]->key : sequence->key);
}

static void add_json_aggregates(GString *out, const Featd__V1__Sequence *sequence,
                                struct measures measures)
{
    g_string_append(out, ",\"aggregates\":{");
    for (size_t i = 0; i < measures.count; i++) {
        render_json_name(out, slice_of_text(measures.items[i].text));
        render_json(out, measure_value(&measures.items[i], sequence));
    }
    g_string_append_c(out, '}');
}

static void print_json(const Featd__V1__Sequence *sequence, const struct sequences_view *view)
{
    g_autoptr(GString) line = g_string_new("{");
    render_json_member(line, "key", slice_of_binary(sequence->key));
    render_json_member(line, "status",
                       render_enum(&featd__v1__key_status__descriptor, sequence->status));
    g_string_append(line, ",\"events\":[");
    for (size_t i = 0; i < sequence->n_rows; i++) {
        render_json_open_element(line);
        render_json_member(line, "key", key_of_event(sequence, i));
        selection_add_json(view->selection, sequence->rows[i], line);
        g_string_append_c(line, '}');
    }
    g_string_append_c(line, ']');
    if (view->measures.count > 0)
        add_json_aggregates(line, sequence, view->measures);
    render_json_member(line, "next_page_token", slice_of_binary(sequence->next_page_token));
    terminal_print_line(g_string_append_c(line, '}'));
}

void sequences_print_json(const Featd__V1__QuerySequenceResponse *reply,
                          const struct sequences_view *view)
{
    for (size_t i = 0; i < reply->n_sequences; i++)
        print_json(reply->sequences[i], view);
}

static void print_events(const Featd__V1__QuerySequenceResponse *reply,
                         const struct sequences_view *view)
{
    struct grid *grid = selection_start_grid(view->selection, view->outline);
    for (size_t i = 0; i < reply->n_sequences; i++) {
        for (size_t j = 0; j < reply->sequences[i]->n_rows; j++) {
            grid_add_text(grid, key_of_event(reply->sequences[i], j));
            selection_add_cells(view->selection, reply->sequences[i]->rows[j], grid);
        }
    }
    grid_finish(grid);
}

static void print_aggregates(const Featd__V1__QuerySequenceResponse *reply,
                             const struct sequences_view *view)
{
    const struct measure *first = view->measures.items, *end = first + view->measures.count;
    struct grid *grid = grid_create();
    grid_add_column(grid, view->outline->fields[OUTLINE_KEY].name, ALIGN_LEFT);
    for (const struct measure *measure = first; measure < end; measure++)
        grid_add_column(grid, slice_of_text(measure->text), ALIGN_RIGHT);
    for (size_t i = 0; i < reply->n_sequences; i++) {
        const Featd__V1__Sequence *sequence = reply->sequences[i];
        if (sequence->status == FEATD__V1__KEY_STATUS__UNREACHABLE)
            continue;
        grid_add_text(grid, slice_of_binary(sequence->key));
        for (const struct measure *measure = first; measure < end; measure++)
            render_for_people(grid_add_cell(grid), measure_value(measure, sequence), measure->type);
    }
    grid_finish(grid);
}

static void note_gaps(const Featd__V1__Sequence *sequence, bool has_events)
{
    struct quoted key = quote(slice_of_binary(sequence->key));
    if (sequence->status == FEATD__V1__KEY_STATUS__UNREACHABLE)
        terminal_note("the sequence of key %s is UNREACHABLE", key.text);
    else if (has_events && sequence->n_rows == 0)
        terminal_note("key %s has no matching events", key.text);
    if (sequence->next_page_token.len > 0)
        terminal_note("key %s has more events: raise --limit, or pass --page-token %.*s", key.text,
                      (int)sequence->next_page_token.len,
                      (const char *)sequence->next_page_token.data);
}

void sequences_print(const Featd__V1__QuerySequenceResponse *reply,
                     const struct sequences_view *view)
{
    if (view->has_events)
        print_events(reply, view);
    if (view->has_events && view->measures.count > 0)
        putchar('\n');
    if (view->measures.count > 0)
        print_aggregates(reply, view);
    for (size_t i = 0; i < reply->n_sequences; i++)
        note_gaps(reply->sequences[i], view->has_events);
}
