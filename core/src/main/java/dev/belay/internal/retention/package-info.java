/** Removes data from the ledger: old operations, and one person's values. Not API. */
@NullMarked
package dev.belay.internal.retention;

import org.jspecify.annotations.NullMarked;
