package dev.belay.internal.plan;

import org.jspecify.annotations.Nullable;

/**
 * What a call does, as far as people and the fence need to know.
 *
 * @param tool the tool's present name
 * @param label the template of its label
 * @param arguments a JSON object with sensitive values masked; null if they are invalid or cannot be read
 */
public record Action(String tool, String label, @Nullable String arguments, Subjects subjects) {}
