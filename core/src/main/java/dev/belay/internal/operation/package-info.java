/**
 * An operation's stored facts, its events, and the rules that follow from them. It reads no clock and writes nothing.
 * Not API.
 *
 * <p>These words have one meaning throughout the runtime:
 *
 * <ul>
 * <li>A <i>doubt</i> is an attempt that may or may not have been applied, or an operation that has one.
 * <li>An operation is <i>settled</i> once it has succeeded, failed or been undone.
 * <li>It is <i>reported</i> once a task that knew how it ended has delivered its answer to the user.
 * <li>A <i>request</i> is an operation that waits for a user's or an approver's consent, and a <i>grant</i> is that
 *     consent for as long as it is valid.
 * <li>A <i>run</i> is one worker's series of attempts at an operation, under one deadline.
 * <li>A <i>replay</i> sends the same operation again. A <i>repeat</i> is a second operation, made on purpose. A
 *     <i>redo</i> is a second one that may have done the same by accident.
 * <li>A value is <i>sealed</i> when it is in its stored form, which is encrypted if the application has a cipher.
 * </ul>
 */
@NullMarked
package dev.belay.internal.operation;

import org.jspecify.annotations.NullMarked;
