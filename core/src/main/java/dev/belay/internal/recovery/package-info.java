/** What happens to operations outside any task: recovery, dead letters, retention, and operators' decisions. Not API. */
@NullMarked
package dev.belay.internal.recovery;

import org.jspecify.annotations.NullMarked;
