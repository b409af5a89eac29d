/** What the exceptions of each client library mean. Libraries are known by name, so none has to be present. Not API. */
@NullMarked
package dev.belay.internal.failure.client;

import org.jspecify.annotations.NullMarked;
