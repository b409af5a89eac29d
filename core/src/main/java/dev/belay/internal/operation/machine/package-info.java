/** The transitions of an operation, as pure functions of its facts, an event and the time. Not API. */
@NullMarked
package dev.belay.internal.operation.machine;

import org.jspecify.annotations.NullMarked;
