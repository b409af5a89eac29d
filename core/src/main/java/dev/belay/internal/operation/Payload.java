package dev.belay.internal.operation;

import org.jspecify.annotations.Nullable;

/**
 * An operation's values, as text that the ledger does not read. The runtime seals it if the application has a cipher.
 *
 * @param arguments what a replay binds; null once erased
 * @param shownArguments the arguments with sensitive values masked; null where there are none
 * @param output the result
 * @param message a rejection's text, or what was wrong with the result
 */
public record Payload(
        @Nullable String arguments,
        @Nullable String shownArguments,
        @Nullable String output,
        @Nullable String message) {

    public Payload withResult(@Nullable String output, @Nullable String message) {
        return new Payload(arguments, shownArguments, output, message);
    }

    public Payload withoutSensitiveValues() {
        return shownArguments == null ? this : new Payload(null, shownArguments, output, message);
    }
}
