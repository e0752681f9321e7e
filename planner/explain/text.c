/* An explanation for a terminal: the answer, then its reasons. Every list in it has a cap. */
#include "planner/explain/explanation.h"
#include "planner/explain/page.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_WIDTH = 80, LEAST_WIDTH = 60, MOST_WIDTH = 200 };
enum { MOST_KEYS = 12, MOST_CONDITIONS = 8, MOST_FINDINGS = 5 };
enum { INDENT = 2, GAP = 2, LABEL_END = 12, BAR_WIDTH = 10, NAME_WIDTH = 18 };

#define SAY(page, ...) text_of(arena_printf((page)->out->arena, __VA_ARGS__))

/* ---- Numbers ---- */

static const char *counted(const Page *page, pfx_count count) {
    Buffer text = {.arena = page->out->arena};
    buffer_put(&text, count.saturated ? TEXT("over ") : TEXT(""));
    if (count.value >= UINT64_C(1000000000000000))
        buffer_printf(&text, "%.1e", (double)count.value);
    else
        buffer_put_count(&text, count.value);
    return buffer_text(&text).data;
}

static const char *amount(const Page *page, uint64_t count, const char *noun) {
    return SAY(page, "%s %s%s", counted(page, (pfx_count){count, false}), noun,
               count == 1 ? "" : "s")
        .data;
}

/* Never rounds a part to nothing or to the whole. */
static const char *percent(const Page *page, uint64_t part, uint64_t whole) {
    double share = 100.0 * (double)part / (double)whole;
    if (share < 0.01 || share > 99.4)
        return share < 1 ? "under 0.01%" : "over 99%";
    return SAY(page, "%.*f%%", share < 1 ? 2 : share < 10, share).data;
}

static const char *dollars(const Page *page, double price) {
    int decimals = price > 0 && price < 0.1 ? (int)MIN(1 - floor(log10(price)), 9) : 2;
    Text text = SAY(page, "$%.*f", decimals, price);
    while (decimals-- > 2 && text_ends_with(text, TEXT("0")))
        text.length--;
    return SAY(page, "%.*s", SHOW(text)).data;
}

static const char *bytes(const Page *page, uint64_t count) {
    double size = (double)count / 1000;
    const char *unit = "kMGTPE";
    for (; size >= 999.5; size /= 1000)
        unit++;
    return count < 1000 ? amount(page, count, "byte")
                        : SAY(page, "%.*f %cB", size < 99.95, size, *unit).data;
}

/* ---- Sections ---- */

static void put_heading(Page *page, const char *heading) {
    page_end_line(page);
    page_put(page, BOLD, text_of(heading));
    page_end_line(page);
}

static void put_label(Page *page, Style style, const char *label) {
    page_move_to(page, INDENT);
    page_put(page, style, text_of(label));
    page_move_to(page, LABEL_END);
}

static void put_row(Page *page, const char *label, Text text) {
    put_label(page, DIM, label);
    page_put_wrapped(page, PLAIN, text, LABEL_END);
    page_end_line(page);
}

static void put_rest(Page *page, size_t count, size_t shown) {
    if (count <= shown)
        return;
    page_move_to(page, INDENT);
    page_put(page, DIM, SAY(page, "and %s more", counted(page, (pfx_count){count - shown, false})));
    page_end_line(page);
}

static void put_answer(Page *page, const pfx_plan *plan) {
    const pfx_table_info *table = &plan->table->info;
    pfx_count selected = plan->info.selected, total = plan->info.total;
    const char *noun = total.value == 1 ? "partition" : "partitions";
    Text answer =
        SAY(page, "%s of %s %s", selected.value ? counted(page, selected) : "none",
            counted(page, total), noun);
    if (!table->key_count)
        answer = selected.value ? TEXT("all of it, as it has no partition keys") : TEXT("nothing");
    else if (selected.value == total.value && total.value > 1 && !total.saturated)
        answer = SAY(page, "all %s %s", counted(page, total), noun);
    else if (selected.value && selected.value < total.value && !total.saturated)
        answer = SAY(page, "%s (%s)", answer.data, percent(page, selected.value, total.value));
    page_put_wrapped(page, BOLD,
                     SAY(page, "%.100s%s%.100s: reads %s", table->schema, *table->schema ? "." : "",
                         table->name, answer.data),
                     INDENT);
    page_end_line(page);
}

static void put_costs(Page *page, const Explanation *explanation) {
    const pfx_listed *listed = explanation->options.listed;
    const pfx_size *size = explanation->size;
    if (!explanation->first_prefix.data)
        return;
    put_label(page, DIM, "prefixes");
    page_put(page, PLAIN,
             SAY(page, "%s%s ", counted(page, explanation->prefixes),
                 explanation->prefixes.value > 1 ? ", from" : ":"));
    page_put_cut(page, CYAN, explanation->first_prefix, page_room(page), true);
    page_end_line(page);
    put_row(page, listed ? "listed" : "listing",
            SAY(page, "%s%s, %s", listed ? "" : "at least ",
                amount(page, listed ? listed->requests : explanation->requests.value,
                       "LIST request"),
                dollars(page, explanation->list_dollars)));
    if (!size)
        return;
    put_row(page, "data",
            SAY(page, "%s in %s, %s for Athena to scan it all", bytes(page, size->bytes),
                amount(page, size->objects, "object"), dollars(page, explanation->scan_dollars)));
    if (size->unknown)
        put_row(page, "", SAY(page, "and %s of unknown size", amount(page, size->unknown, "partition")));
}

/* A key that keeps anything shows a cell, and one that drops anything lacks one. */
static void put_bar(Page *page, Wide kept, Wide total) {
    Wide filled = kept ? (kept * BAR_WIDTH + total / 2) / total : 0;
    filled = MIN(MAX(filled, kept > 0), BAR_WIDTH - (kept < total));
    for (Wide cell = 0; cell < BAR_WIDTH; cell++)
        page_put(page, cell < filled ? CYAN : DIM, cell < filled ? TEXT("█") : TEXT("·"));
}

static Text key_share(const Page *page, const Explanation *explanation, unsigned level) {
    const char *kept = counted(page, count_public(explanation->kept[level].count));
    if (explanation->probe.open_keys >> level & 1)
        return SAY(page, "%s injected", kept);
    if (explanation->kept[level].count == MAX(key_value_count(explanation, level), 2))
        return SAY(page, "all %s", kept);
    return SAY(page, "%s of %s", kept,
               counted(page, count_public(key_value_count(explanation, level))));
}

static void put_keys(Page *page, const Explanation *explanation) {
    const pfx_table *table = explanation->plan->table;
    size_t shown = MIN(table->key_count, MOST_KEYS), names = LABEL_END - INDENT - GAP, shares = 0;
    if (!shown || !explanation->plan->info.selected.value)
        return;
    for (unsigned level = 0; level < shown; level++) {
        names = MAX(names, MIN(page_measure(page, table->keys[level].name), NAME_WIDTH));
        shares = MAX(shares, key_share(page, explanation, level).length);
    }
    put_heading(page, "Keys");
    for (unsigned level = 0; level < shown; level++) {
        const Ordinals *kept = &explanation->kept[level];
        page_move_to(page, INDENT);
        page_put_cut(page, PLAIN, table->keys[level].name, names, false);
        page_move_to(page, INDENT + names + GAP);
        put_bar(page, kept->count, key_value_count(explanation, level));
        size_t start = page->column + GAP;
        page_move_to(page, start);
        page_put(page, PLAIN, key_share(page, explanation, level));
        page_move_to(page, start + shares + GAP);
        Text values = text_of(ordinals_describe(page->out->arena,
                                                probe_space(&explanation->probe, level), kept,
                                                page_room(page), false));
        if (page_measure(page, values) > page_room(page)) {
            page_end_line(page);
            page_move_to(page, INDENT + names + GAP);
        }
        page_put_cut(page, PLAIN, values, page_room(page), true);
        page_end_line(page);
    }
    put_rest(page, table->key_count, shown);
}

static Text outcome_note(const Page *page, const Outcome *outcome, const pfx_plan *plan) {
    pfx_count total = plan->info.total;
    if (outcome->effect == EFFECT_NONE || !outcome->is_counted)
        return text_of(outcome->reason);
    const char *kept = !outcome->kept.value ? "none"
                       : outcome->kept.value == total.value && !total.saturated
                           ? "all"
                           : counted(page, outcome->kept);
    return SAY(page, "%skeeps %s%s%s", plan->conditions.count > 1 ? "alone " : "", kept, *outcome->reason ? "; " : "", outcome->reason);
}

static void put_outcome(Page *page, const Outcome *outcome, Text note, size_t notes_start) {
    static const char *const labels[] = {"exact", "in part", "engine"};
    static const Style styles[] = {GREEN, YELLOW, DIM};
    size_t note_width = page_measure(page, note);
    put_label(page, styles[outcome->effect], labels[outcome->effect]);
    page_put_cut(page, PLAIN, outcome->sql, page_room(page), false);
    size_t start = MAX(notes_start, page->column + GAP);
    if (note.length && start + note_width > page->width) {
        page_end_line(page);
        start = MAX(MIN(notes_start, page->width - MIN(note_width, page->width)), LABEL_END + GAP);
    }
    page_move_to(page, start);
    page_put_cut(page, DIM, note, page_room(page), false);
    page_end_line(page);
}

static void put_conditions(Page *page, const Explanation *explanation) {
    const pfx_plan *plan = explanation->plan;
    const Outcome *outcomes = explanation->outcomes.items;
    size_t shown = MIN(explanation->outcomes.count, MOST_CONDITIONS), notes_start = 0;
    Text notes[MOST_CONDITIONS];
    for (size_t i = 0; i < shown; i++) {
        notes[i] = outcome_note(page, &outcomes[i], plan);
        size_t start = LABEL_END + page_measure(page, outcomes[i].sql) + GAP;
        if (start + page_measure(page, notes[i]) <= page->width)
            notes_start = MAX(notes_start, start);
    }
    for (size_t i = 0; i < shown; i++) {
        size_t scan = outcomes[i].condition->shown.scan, scans = scan_count(plan);
        if (!i || scan != outcomes[i - 1].condition->shown.scan)
            put_heading(page, scans > 1
                                  ? SAY(page, "Conditions of scan %zu of %zu", scan + 1, scans).data
                                  : "Conditions");
        put_outcome(page, &outcomes[i], notes[i], notes_start);
    }
    put_rest(page, plan->conditions.count, shown);
}

static void put_finding(Page *page, const pfx_diagnostic *finding, bool with_line) {
    const pfx_place *place = &finding->place;
    bool is_note = finding->severity == PFX_NOTE;
    put_label(page, is_note ? CYAN : YELLOW, is_note ? "note" : "warning");
    page_put_wrapped(page, PLAIN, text_of(finding->message), LABEL_END);
    Text tag = SAY(page, "[%s]", finding->code);
    if (place->source == PFX_IN_DEFINITION || (place->source == PFX_IN_FILTER && with_line))
        tag = SAY(page, "[%s, %sline %" PRIu64 "]", finding->code,
                  place->source == PFX_IN_DEFINITION ? "definition " : "", place->line);
    if (tag.length >= page_room(page))
        page_end_line(page);
    page_move_to(page, MAX(page->column + 1, LABEL_END));
    page_put(page, DIM, tag);
    page_end_line(page);
    if (!*finding->fix)
        return;
    page_move_to(page, LABEL_END);
    page_put(page, GREEN, TEXT("fix: "));
    page_put_wrapped(page, PLAIN, text_of(finding->fix), page->column);
    page_end_line(page);
}

static void put_findings(Page *page, const Explanation *explanation) {
    const Diagnostics *findings = explanation->task->diagnostics;
    bool with_line = text_find(text_trim(explanation->plan->source), TEXT("\n")) != SIZE_MAX;
    if (findings->count)
        put_heading(page, "Findings");
    for (size_t i = 0; i < MIN(findings->count, MOST_FINDINGS); i++)
        put_finding(page, &findings->items[i], with_line);
    put_rest(page, findings->count, MOST_FINDINGS);
}

static Text why_read(const Page *page, const Explanation *explanation) {
    const pfx_match *match = explanation->match;
    if (explanation->refuser)
        return SAY(page, "its partition fails %.*s", SHOW(explanation->refuser->sql));
    if (match->verdict == PFX_SELECTED && match->hidden)
        return TEXT("its partition is selected, but a name that starts with _ or . is not data");
    if (*match->reason)
        return text_of(match->reason);
    if (match->verdict == PFX_REJECTED)
        return match->values ? TEXT("the filter rules out its partition")
                             : TEXT("the filter rules out every partition beneath it");
    return match->verdict == PFX_SELECTED ? TEXT("its partition is selected")
           : match->verdict == PFX_ABOVE  ? TEXT("it is above the partitions, not in one")
                                          : TEXT("the index lacks its partition");
}

/* The path, moved left if need be so that its fault shows, and marks beneath that. */
static void put_path(Page *page, Text path, const pfx_match *match) {
    put_label(page, DIM, "path");
    if (match->verdict < PFX_OUTSIDE_RULES) {
        page_put_cut(page, PLAIN, path, page_room(page), true);
        page_end_line(page);
        return;
    }
    Text rest = text_from(path, match->offset), fault = text_head(rest, match->length);
    size_t after = MIN(page_measure(page, rest), page_room(page) / 2);
    page_put_cut(page, PLAIN, text_head(path, match->offset), page_room(page) - after, true);
    size_t start = page->column;
    page_put_cut(page, RED, fault, page_room(page), false);
    size_t end = MAX(page->column, start + 1);
    if (page_room(page))
        page_put_cut(page, PLAIN, text_from(rest, fault.length), page_room(page), false);
    page_end_line(page);
    for (page_move_to(page, MIN(start, page->width - 1)); page->column < MIN(end, page->width);)
        page_put(page, RED, TEXT("^"));
    page_end_line(page);
}

static void put_object(Page *page, const Explanation *explanation) {
    const pfx_match *match = explanation->match;
    const pfx_table *table = explanation->plan->table;
    bool is_read = match->verdict == PFX_SELECTED && !match->hidden;
    put_heading(page, is_read ? "This object is read" : "This object is not read");
    put_path(page, text_of(explanation->options.path), match);
    put_row(page, "because", why_read(page, explanation));
    Buffer values = {.arena = page->out->arena};
    for (size_t i = 0; match->values && i < MIN(table->key_count, MOST_KEYS); i++)
        buffer_printf(&values, "%s%.100s=%.100s", i ? ", " : "", pfx_table_key(table, i)->name,
                      match->values[i].type == PFX_TYPE_NULL ? "NULL" : match->values[i].text);
    if (values.length)
        put_row(page, "values", buffer_text(&values));
}

void explanation_put_text(Buffer *out, const Explanation *explanation) {
    unsigned width = explanation->options.width ? explanation->options.width : DEFAULT_WIDTH;
    Page page = {.out = out,
                 .width = MIN(MAX(width, LEAST_WIDTH), MOST_WIDTH),
                 .color = explanation->options.color};
    put_answer(&page, explanation->plan);
    put_costs(&page, explanation);
    if (explanation->match)
        put_object(&page, explanation);
    put_findings(&page, explanation);
    put_keys(&page, explanation);
    put_conditions(&page, explanation);
}
