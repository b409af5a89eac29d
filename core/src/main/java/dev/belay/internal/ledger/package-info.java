/**
 * Stores operations. It holds no rule about which transition is allowed; the runtime does. Not API.
 *
 * <p>The tables are described in the resources {@code format-1.sql} and {@code format-2.sql}. A new field of an
 * operation goes into one of its two JSON documents, and needs no new format. A process without a tool, such as the
 * command line, takes its timings from {@code belay_tools}. Where applications share a ledger, the longest retention
 * holds.
 *
 * <p>Calls, recovery and listings read through indexes, so their cost follows what is open or shown, and not what has
 * settled. These questions read more:
 *
 * <ul>
 *   <li>Whether a conversation has moved on since an operation reads that conversation's index entries.
 *   <li>A search for a conversation's id reads the operations of every caller with that id.
 *   <li>A search for a short reference reads the ids of about one minute for every two years since 1970.
 *   <li>A listing by tenant, principal, tool or owner also reads the running operations, and the unreported successes
 *       that recovery has yet to pass.
 *   <li>A listing by owner within a tenant or a tool, or by anything within a principal, reads that tenant's, tool's or
 *       principal's operations until the page is full.
 *   <li>A side effect reads the waiting requests of its own tool or dependency. A task's opening note reads the index
 *       entries of all the conversation's open requests.
 *   <li>Activity over a period reads the index entries of that period.
 * </ul>
 */
@NullMarked
package dev.belay.internal.ledger;

import org.jspecify.annotations.NullMarked;
