/** The ledger in a PostgreSQL schema, through the application's data source. Not API. */
@NullMarked
package dev.belay.internal.ledger.postgres;

import org.jspecify.annotations.NullMarked;
