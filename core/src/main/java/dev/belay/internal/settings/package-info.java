/** What the builder collects. Not API. */
@NullMarked
package dev.belay.internal.settings;

import org.jspecify.annotations.NullMarked;
