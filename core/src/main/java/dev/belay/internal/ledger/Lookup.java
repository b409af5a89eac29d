package dev.belay.internal.ledger;

import org.jspecify.annotations.Nullable;

/**
 * Names a call, to find the operations that bear on it.
 *
 * @param scope the conversation
 * @param task the asking task
 * @param fingerprint the call's fingerprint; null to read only what is unreported
 * @param key the hash of its operation key, if any
 * @param unnamedKey its unnamed key, if the conversation is unnamed
 */
public record Lookup(
        String scope,
        String task,
        @Nullable String fingerprint,
        @Nullable String key,
        @Nullable String unnamedKey) {}
