/** An operation's stored facts, its events, and the rules that follow from them. It reads no clock and writes nothing. Not API. */
@NullMarked
package dev.belay.internal.operation;

import org.jspecify.annotations.NullMarked;
