/** The table by which a service's report finds the operation that it accepted. Not API. */
@NullMarked
package dev.belay.internal.ledger.completion;

import org.jspecify.annotations.NullMarked;
