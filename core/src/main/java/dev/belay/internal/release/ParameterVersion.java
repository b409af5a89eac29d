package dev.belay.internal.release;

import dev.belay.internal.arguments.ParameterSpec;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A parameter of a {@link ToolVersion}, and how its values are put in the terms of the version that first had it.
 *
 * @param storedName its first name
 * @param wasNumber whether it is text that used to be a whole number, so that {@code "7"} is hashed as {@code 7}
 * @param addedAs its first declaration, if it was added as an optional parameter. The value that it then had when absent is
 *     what calls meant before it existed, and is left out of hashes.
 */
public record ParameterVersion(
        ParameterSpec spec,
        String storedName,
        boolean wasNumber,
        @Nullable ParameterSpec addedAs) {

    /** The one spelling that each whole number has as text. {@code "007"} is another key than {@code "7"}. */
    static final Pattern WHOLE_NUMBER = Pattern.compile("0|-?[1-9][0-9]{0,999}");

    private static final List<String> WHOLE = List.of("Byte", "Short", "Integer", "Long", "BigInteger");
    private static final Map<String, List<String>> NARROWER = Map.of(
            "Short", WHOLE.subList(0, 1),
            "Integer", WHOLE.subList(0, 2),
            "Long", WHOLE.subList(0, 3),
            "BigInteger", WHOLE.subList(0, 4),
            "BigDecimal", List.of("Byte", "Short", "Integer", "Long", "BigInteger", "Float", "Double"),
            "String", WHOLE);

    /** The types whose every value this one can hold. */
    static List<String> narrowerThan(String type) {
        return NARROWER.getOrDefault(type, List.of());
    }

    /** The same parameter in a later version. */
    ParameterVersion declaredAs(ParameterSpec later) {
        boolean number = later.type().equals("String") && (wasNumber || WHOLE.contains(spec.type()));
        return new ParameterVersion(later, storedName, number, addedAs);
    }

    /** Whether it accepts whatever the earlier one did, absence included, and hashes that the same. */
    boolean hashesLike(ParameterVersion earlier) {
        ParameterSpec before = earlier.spec;
        boolean sameValues = spec.type().equals(before.type())
                ? wasNumber == earlier.wasNumber
                : narrowerThan(spec.type()).contains(before.type());
        boolean sameAbsence =
                before.required() || (!spec.required() && Objects.equals(spec.whenAbsent(), before.whenAbsent()));
        return sameValues && sameAbsence && Objects.equals(valueLeftOutOfHashes(), earlier.valueLeftOutOfHashes());
    }

    /** Whether a call that leaves it out is hashed as if it did not exist. */
    boolean leavesNoTraceWhenAbsent() {
        return !spec.key() && !spec.required() && Objects.equals(spec.whenAbsent(), valueLeftOutOfHashes());
    }

    /** The canonical text to hash in place of this one; null for none. */
    @Nullable
    String inStoredTerms(@Nullable String text) {
        if (text == null) {
            return null;
        }
        String digits = wasNumber ? text.substring(1, text.length() - 1) : "";
        String stored = wasNumber && WHOLE_NUMBER.matcher(digits).matches()
                ? new BigDecimal(digits).stripTrailingZeros().toString()
                : text;
        return !spec.key() && stored.equals(valueLeftOutOfHashes()) ? null : stored;
    }

    private @Nullable String valueLeftOutOfHashes() {
        return addedAs == null ? null : addedAs.whenAbsent();
    }
}
