// Moves featd's wall clock by the microseconds in the file $CLOCK_OFFSET_FILE, which may change.
//
// libfaketime would also move the time that gRPC reads, but not the kernel's, by which gRPC's
// timers then sleep. They would hang or spin, as they would on no real machine.
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const _Atomic int64_t *offset_us;

__attribute__((constructor)) static void map_offset(void)
{
    const char *path = getenv("CLOCK_OFFSET_FILE");
    int file = path != NULL ? open(path, O_RDONLY) : -1;
    offset_us = mmap(NULL, sizeof *offset_us, PROT_READ, MAP_SHARED, file, 0);
    if (offset_us == MAP_FAILED)
        abort();
    close(file);
}

// GLib's, and the only wall clock that common/base/clock.c reads.
int64_t g_get_real_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000 + *offset_us;
}
