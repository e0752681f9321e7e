/* Applies an update to the file as it is once the writer's turn has come.
 *
 * Additions are merged in first. Each removal then selects rows of that result, and spares those
 * that were added after it, so the outcome is that of taking the changes in their order. */
#include "catalog/index/bulk.h"
#include "catalog/index/merge.h"
#include "catalog/index/replace.h"
#include "catalog/index/update.h"

typedef struct {
    pfx_update *update;
    Task *task;
    pfx_index *stored, *enlarged, *reduced; /* each may be NULL */
    const pfx_index *latest;                /* the last of those that is not */
    Merge additions;
    bool *removed; /* by row of the index with the additions */
    uint32_t removed_count;
} Commit;

static const Change *change_of(const Commit *commit, uint32_t row) {
    return commit->additions.origins ? merged_change(&commit->additions, row) : NULL;
}

static bool apply_additions(Commit *commit) {
    pfx_update *update = commit->update;
    commit->latest = commit->stored;
    if (commit->stored && !update->changes.count)
        return true;
    commit->additions = (Merge){.task = commit->task,
                                .table = update->table,
                                .stored = commit->stored,
                                .changes = &update->changes};
    if (!merge_run(&commit->additions))
        return false;
    update->info.resized = commit->additions.resized;
    if (commit->stored && commit->additions.rows == commit->stored->rows && !update->info.resized)
        return true;
    commit->latest = commit->enlarged = merge_write(&commit->additions, update->path);
    return commit->enlarged;
}

static bool mark_removed(Commit *commit, size_t number) {
    const Removal *removal = commit->update->removals.items[number];
    ArenaMark mark = arena_mark(commit->task->arena);
    Ranges rows = {0};
    if (!removal->select(removal, commit->task, commit->latest, &rows))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        for (uint32_t row = rows.items[i].first; row < rows.items[i].end; row++) {
            const Change *change = change_of(commit, row);
            commit->removed[row] |= !change || change->removals_before <= number;
            if (!task_continue(commit->task, 1))
                return false;
        }
    arena_release(commit->task->arena, mark);
    return task_continue(commit->task, 1);
}

static void count_rows(Commit *commit) {
    pfx_update_info *info = &commit->update->info;
    for (uint32_t row = 0; row < commit->latest->rows && task_continue(commit->task, 1); row++) {
        const Change *change = change_of(commit, row);
        bool stored = !change || change->stored;
        commit->removed[row] |= !stored && !change->adds;
        commit->removed_count += commit->removed[row];
        if (commit->removed[row])
            info->dropped += stored;
        else if (change)
            ++*(stored ? &info->present : &info->added);
    }
    info->resized = MIN(info->resized, info->present);
    info->partitions = commit->latest->rows - commit->removed_count;
}

static bool apply_removals(Commit *commit) {
    pfx_update *update = commit->update;
    commit->removed = bulk_zeroed(commit->task, commit->latest->rows, sizeof(bool));
    if (!commit->removed)
        return false;
    for (size_t i = 0; i < update->removals.count; i++)
        if (!mark_removed(commit, i))
            return false;
    count_rows(commit);
    if (!index_is_sound(commit->task, commit->latest) || !task_ok(commit->task))
        return false;
    if (!commit->removed_count)
        return true;
    Merge merge = {.task = commit->task,
                   .table = update->table,
                   .stored = commit->latest,
                   .removed = commit->removed};
    if (merge_run(&merge))
        commit->latest = commit->reduced = merge_write(&merge, update->path);
    return commit->reduced;
}

static void commit_in_turn(pfx_update *update, Replacement *replacement) {
    Commit commit = {.update = update, .task = &update->task};
    commit.stored = index_open(commit.task, update->table, update->path, true);
    if (task_ok(commit.task) && apply_additions(&commit) && apply_removals(&commit) &&
        commit.latest != commit.stored)
        replacement_commit(
            commit.task, replacement,
            (Text){(const char *)commit.latest->image->bytes, commit.latest->info.file_bytes});
    pfx_index_free(commit.stored);
    pfx_index_free(commit.enlarged);
    pfx_index_free(commit.reduced);
}

pfx_status pfx_update_commit(pfx_update *update, pfx_error *error) {
    Replacement replacement;
    if (update_enter(update, error) &&
        replacement_begin(&update->task, update->path, &replacement)) {
        commit_in_turn(update, &replacement);
        replacement_end(&replacement);
        update->committed = task_ok(&update->task);
    }
    return update_leave(update);
}
