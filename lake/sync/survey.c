/* Finds out which of the selected partitions hold data, and how much.
 *
 * One walk discovers partitions by the table's layout. A second visits those that the index places
 * elsewhere, which would otherwise look as if they had vanished. An object belongs to the deepest
 * partition that holds it, of either kind. */
#include "lake/sync/sync.h"

typedef struct {
    pfx_sync *sync;
    Job *job;
    pfx_matcher *by_layout;
    pfx_matcher *by_index; /* only if there are custom locations */
    Walk discovery, customs;
    Buffer key, other_key;
} Survey;

void put_values_key(Buffer *buffer, const pfx_table *table, const pfx_value *values) {
    buffer->length = 0;
    for (size_t i = 0; pfx_table_key(table, i); i++) {
        if (values[i].type != PFX_TYPE_NULL)
            buffer_put_quoted(buffer, text_of_value(&values[i]), '\'');
        buffer_put_char(buffer, ',');
    }
}

static Place *place_at(pfx_sync *sync, Text location) {
    Arena *arena = &sync->job.arena;
    size_t number = set_add(arena, &sync->locations, location);
    if (number == NOT_IN_SET ||
        (number == sync->places.count && !PUSH(arena, sync->places, (Place){0})))
        return NULL;
    return &sync->places.items[number];
}

static const pfx_value *keep_values(pfx_sync *sync, const pfx_value *values) {
    return values_copy(&sync->job.arena, values, pfx_table_describe(sync->table)->key_count);
}

/* Whether discovery will come across a partition. The matcher alone cannot say: it also accepts
 * other spellings of a location, such as s3a:// for s3://. */
static bool follows_layout(Survey *survey, Text location, const pfx_value *values) {
    const pfx_table *table = survey->sync->table;
    const pfx_match *match = match_object(survey->job, survey->by_layout, location);
    if (!match || match->verdict != PFX_MATCH_SELECTED ||
        match->location_length != location.length ||
        !guide_covers(&survey->discovery.guide, location))
        return false;
    put_values_key(&survey->key, table, values);
    put_values_key(&survey->other_key, table, match->values);
    return text_equal(buffer_text(&survey->key), buffer_text(&survey->other_key));
}

static bool take_known(void *context, pfx_cursor *cursor, Text location) {
    Survey *survey = context;
    pfx_sync *sync = survey->sync;
    const pfx_partition *partition = pfx_cursor_partition(cursor);
    if (!partition)
        return task_out_of_memory(&survey->job->task);
    Place *place = place_at(sync, location);
    const pfx_value *values = keep_values(sync, partition->values);
    if (!place || !values)
        return false;
    if (follows_layout(survey, location, values)) {
        place->indexed = true;
        place->values = values;
    } else {
        place->custom = true;
        guide_add(&survey->customs.guide, location);
    }
    Known known = {(size_t)(place - sync->places.items), values, partition->size};
    return job_ok(survey->job) && PUSH(&survey->job->arena, sync->known, known);
}

static bool read_index(Survey *survey, const pfx_index *index, pfx_plan **plan) {
    pfx_sync *sync = survey->sync;
    Job *job = survey->job;
    pfx_plan_options options = sync->plan_options;
    options.index = index;
    if (!job_check(job, pfx_plan_bind(plan, sync->table, sync->filter, &options, &job->error)) ||
        !plan_each(job, *plan, pfx_plan_partitions, take_known, survey))
        return false;
    guide_sort(&survey->customs.guide);
    return (!pfx_index_describe(index)->custom_locations && !survey->customs.guide.targets.count) ||
           job_check(job, pfx_plan_matcher(&survey->by_index, *plan, &job->error));
}

/* With the enum values a and a/b, a folder that is ruled out can hold one that is not. */
static bool partitions_can_nest(pfx_sync *sync) {
    const pfx_column *key;
    for (size_t i = 0; (key = pfx_table_key(sync->table, i)); i++) {
        const char *name = arena_printf(&sync->job.arena, "projection.%s.values", key->name);
        const char *values = pfx_table_property(sync->table, name);
        if (!strcmp(key->rule, "enum") && values && strchr(values, '/'))
            return true;
    }
    return false;
}

/* A projection says where to look. Without one, or without values for an injected key, the walk
 * starts at the table's root, and asks the matcher about the folders that it meets. */
static bool guide_discovery(Survey *survey, pfx_plan **plan) {
    pfx_sync *sync = survey->sync;
    Job *job = survey->job;
    Guide *guide = &survey->discovery.guide;
    const pfx_table_info *table = pfx_table_describe(sync->table);
    pfx_status status = PFX_INVALID;
    if (table->projected)
        status = pfx_plan_bind(plan, sync->table, sync->filter, &sync->plan_options, &job->error);
    if (status != PFX_INVALID)
        return job_check(job, status) && guide_follow(guide, *plan);
    if (!root_can_be_listed(text_of(table->root)))
        return task_fail(&job->task, PFX_INVALID, NOWHERE,
                         "cannot discover partitions: a key is part of the bucket's name, so "
                         "the filter must give the values of every injected key");
    guide->matcher = partitions_can_nest(sync) ? NULL : survey->by_layout;
    return guide_add(guide, guide->root);
}

/* The length of the location of the deepest indexed partition that holds a path, or 0. */
static size_t indexed_depth(Survey *survey, Text path, bool *hidden) {
    const pfx_match *match =
        survey->by_index ? match_object(survey->job, survey->by_index, path) : NULL;
    if (!match || !match->values ||
        (match->verdict != PFX_MATCH_SELECTED && match->verdict != PFX_MATCH_REJECTED))
        return 0;
    *hidden = !is_partition_data(match, path);
    return match->location_length;
}

static void count_object(Survey *survey, Place *place, Entry entry) {
    size_add_object(&place->size, entry.bytes);
    job_count_object(survey->job, entry.bytes);
}

static void count_unreachable(Survey *survey, Text path) {
    pfx_sync_info *info = &survey->sync->info;
    if (!info->unreachable_objects++)
        info->unreachable_example = text_copy(&survey->job->arena, path).data;
}

static bool is_utf8(Text text) {
    return text_valid_length(text) == text.length;
}

/* An index refuses any other partition, and one such folder must not fail the whole sync. */
static bool can_be_indexed(const pfx_table *table, Text location, const pfx_value *values) {
    for (size_t i = 0; pfx_table_key(table, i); i++)
        if (!is_utf8(text_of_value(&values[i])))
            return false;
    return is_utf8(location) && !text_has_control(location);
}

static void discover(Survey *survey, Entry entry) {
    bool hidden;
    size_t indexed = indexed_depth(survey, entry.path, &hidden);
    const pfx_match *match = match_object(survey->job, survey->by_layout, entry.path);
    if (!match)
        return;
    if (!indexed && is_stray_data(match, entry.path))
        count_unreachable(survey, entry.path);
    if (match->verdict != PFX_MATCH_SELECTED || !is_partition_data(match, entry.path) ||
        indexed > match->location_length || !guide_covers(&survey->discovery.guide, entry.path))
        return;
    Text location = text_head(entry.path, match->location_length);
    if (!can_be_indexed(survey->sync->table, location, match->values)) {
        count_unreachable(survey, entry.path);
        return;
    }
    Place *place = place_at(survey->sync, location);
    if (place && !place->custom) {
        place->values = place->values ? place->values : keep_values(survey->sync, match->values);
        count_object(survey, place, entry);
    }
}

static void measure_custom(Survey *survey, Entry entry) {
    pfx_sync *sync = survey->sync;
    bool hidden = true;
    size_t indexed = indexed_depth(survey, entry.path, &hidden);
    size_t number = set_find(&sync->locations, text_head(entry.path, indexed));
    if (hidden || number == NOT_IN_SET || !sync->places.items[number].custom)
        return;
    const pfx_match *match = match_object(survey->job, survey->by_layout, entry.path);
    if (match && !(match->verdict == PFX_MATCH_SELECTED && match->location_length > indexed))
        count_object(survey, &sync->places.items[number], entry);
}

bool sync_survey(pfx_sync *sync, const pfx_index *index) {
    Job *job = &sync->job;
    Survey survey = {.sync = sync, .job = job, .key.arena = &job->arena};
    survey.other_key = survey.key;
    Text root = text_of(pfx_table_describe(sync->table)->root);
    walk_start(&survey.discovery, job, root);
    walk_start(&survey.customs, job, root);
    pfx_plan *indexed = NULL, *projected = NULL;
    if (job_check(job, pfx_table_matcher(&survey.by_layout, sync->table, sync->filter,
                                         &sync->plan_options, &job->error)) &&
        guide_discovery(&survey, &projected) && (!index || read_index(&survey, index, &indexed))) {
        Entry entry;
        while (walk_next(&survey.discovery, &entry))
            discover(&survey, entry);
        while (walk_next(&survey.customs, &entry))
            measure_custom(&survey, entry);
    }
    walk_close(&survey.discovery);
    walk_close(&survey.customs);
    pfx_matcher_free(survey.by_layout);
    pfx_matcher_free(survey.by_index);
    pfx_plan_free(indexed);
    pfx_plan_free(projected);
    return job_ok(job);
}
