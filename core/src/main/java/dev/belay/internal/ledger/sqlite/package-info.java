/** The ledger in a SQLite file. No other package needs SQLite's driver. Not API. */
@NullMarked
package dev.belay.internal.ledger.sqlite;

import org.jspecify.annotations.NullMarked;
