package dev.belay.internal.arguments;

import org.jspecify.annotations.Nullable;

/**
 * All about a parameter that decides how its values are hashed and stored.
 *
 * @param name empty for one that takes the whole arguments object
 * @param type its part of the signature's text, such as {@code Long} or {@code List<String>}
 * @param rawJson whether any part of it is JSON that is passed on as it is
 * @param byDefault the JSON that is stored for a call that leaves it out; null for none
 * @param whenAbsent the canonical text that is hashed for such a call, such as {@code 0} for an {@code int}; null for none
 */
public record ParameterSpec(
        String name,
        String type,
        boolean required,
        boolean key,
        boolean rawJson,
        @Nullable String byDefault,
        @Nullable String whenAbsent) {}
