// Removes slots' data in the background, and later frees its disk space. Both wait while the
// disk has no room for them.
#pragma once

#include "storage/engine/engine.h"

struct wiper;

struct wiper *wiper_start(struct engine *engine, uint32_t slot_count);

// A wipe that is cut short is begun again at the next start, since its slot is still void.
void wiper_stop(struct wiper *wiper);

// For the host's thread. Wipes wait for wiper_release, by when the log must say that their slots
// are void.
void wiper_request(struct wiper *wiper, uint32_t slot);
void wiper_release(struct wiper *wiper);
bool wiper_is_wiping(const struct wiper *wiper, uint32_t slot);
