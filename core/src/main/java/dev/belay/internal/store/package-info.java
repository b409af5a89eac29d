/** Operations as the runtime reads and writes them: by event, with leases and fingerprints. Not API. */
@NullMarked
package dev.belay.internal.store;

import org.jspecify.annotations.NullMarked;
