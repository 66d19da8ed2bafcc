#include "common/base/executor.h"

#include <glib.h>
#include <stdatomic.h>

#include "common/base/clock.h"
#include "common/base/pace.h"
#include "common/base/scheduling.h"
#include "common/base/thread.h"

struct task {
    void (*run)(void *);
    void *argument;
    int64_t deadline_ms;
};

struct executor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct task *ring;
    size_t capacity;
    size_t first;
    atomic_size_t count;
    struct pace pace;
    uint64_t refusal_count;
    bool stopping;
    int niceness;
    size_t thread_count;
    pthread_t threads[];
};

static bool take_task(struct executor *executor, struct task *task)
{
    pthread_mutex_lock(&executor->lock);
    while (executor->count == 0 && !executor->stopping)
        pthread_cond_wait(&executor->changed, &executor->lock);
    bool found = executor->count > 0;
    if (found) {
        *task = executor->ring[executor->first];
        executor->first = (executor->first + 1) % executor->capacity;
        int64_t now_us = clock_monotonic_us();
        pace_note_departure(&executor->pace, now_us, --executor->count);
        if (now_us / 1000 > task->deadline_ms)
            pace_skip_step(&executor->pace);
    }
    pthread_mutex_unlock(&executor->lock);
    return found;
}

static void *run_tasks(void *argument)
{
    struct executor *executor = argument;
    scheduling_give_way(executor->niceness);
    struct task task;
    while (take_task(executor, &task))
        task.run(task.argument);
    return NULL;
}

struct executor *executor_create(const char *name, size_t thread_count, size_t queue_capacity)
{
    return executor_create_nice(name, thread_count, queue_capacity, 0);
}

struct executor *executor_create_nice(const char *name, size_t thread_count, size_t queue_capacity,
                                      int niceness)
{
    struct executor *executor = g_malloc0(sizeof *executor + thread_count * sizeof(pthread_t));
    pthread_mutex_init(&executor->lock, NULL);
    pthread_cond_init(&executor->changed, NULL);
    executor->ring = g_new(struct task, queue_capacity);
    executor->capacity = queue_capacity;
    executor->niceness = niceness;
    executor->thread_count = thread_count;
    for (size_t i = 0; i < thread_count; i++)
        executor->threads[i] = thread_start(name, run_tasks, executor);
    return executor;
}

bool executor_submit(struct executor *executor, void (*run)(void *), void *argument)
{
    return executor_submit_by(executor, INT64_MAX, run, argument);
}

bool executor_submit_by(struct executor *executor, int64_t deadline_ms, void (*run)(void *),
                        void *argument)
{
    int64_t left_ms = deadline_ms - clock_monotonic_ms();
    pthread_mutex_lock(&executor->lock);
    bool has_room = executor->count < executor->capacity &&
                    pace_allows(&executor->pace, executor->count, left_ms);
    if (has_room) {
        size_t last = (executor->first + executor->count++) % executor->capacity;
        executor->ring[last] = (struct task){run, argument, deadline_ms};
        pthread_cond_signal(&executor->changed);
    }
    executor->refusal_count += !has_room;
    pthread_mutex_unlock(&executor->lock);
    return has_room;
}

bool executor_has_waiting(const struct executor *executor)
{
    return executor->count > 0;
}

struct queue_figures executor_figures(struct executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    struct queue_figures figures = {executor->count, executor->capacity, executor->refusal_count};
    pthread_mutex_unlock(&executor->lock);
    return figures;
}

void executor_destroy(struct executor *executor)
{
    pthread_mutex_lock(&executor->lock);
    executor->stopping = true;
    pthread_cond_broadcast(&executor->changed);
    pthread_mutex_unlock(&executor->lock);
    for (size_t i = 0; i < executor->thread_count; i++)
        pthread_join(executor->threads[i], NULL);
    pthread_cond_destroy(&executor->changed);
    pthread_mutex_destroy(&executor->lock);
    g_free(executor->ring);
    g_free(executor);
}
