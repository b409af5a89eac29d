/** What both databases share below the ledger's tables: statements, deadlines and group commit. Not API. */
@NullMarked
package dev.belay.internal.ledger.sql;

import org.jspecify.annotations.NullMarked;
