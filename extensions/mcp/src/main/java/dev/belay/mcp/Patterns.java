package dev.belay.mcp;

import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressions;
import java.util.Optional;
import java.util.regex.Pattern;

/** Runs the patterns of a JavaScript or Python server on Java's engine, as far as they mean the same there. */
final class Patterns {
    private Patterns() {}

    /** Empty if Java cannot compile the pattern, or would read it differently. Matching may throw {@link Meter.Spent}. */
    static Optional<RegularExpression> compile(String regex) {
        if (hasSetOperation(regex)) {
            return Optional.empty();
        }
        try {
            // In JSON Schema, "$" does not match before a final line break.
            String translated = RegularExpressions.replaceLongformCharacterProperties(
                    RegularExpressions.replaceDollarAnchors(regex));
            // "\w" is ASCII in JavaScript and any letter in Python, and a server does not say which it is written in.
            Pattern ascii = Pattern.compile(translated);
            Pattern unicode = Pattern.compile(translated, Pattern.UNICODE_CHARACTER_CLASS);
            return Optional.of(text -> finds(ascii, text) || finds(unicode, text));
        } catch (RuntimeException notJavasSyntax) {
            return Optional.empty();
        }
    }

    private static boolean finds(Pattern pattern, String text) {
        try {
            return pattern.matcher(new MeteredText(text, new Meter(text.length())))
                    .find();
        } catch (StackOverflowError e) {
            // Java recurses for each repeat of a group such as (a|b)*, so a long text is left to the server.
            return true;
        }
    }

    /** Within a character class, Java reads "[" as a union and "&&" as an intersection. */
    private static boolean hasSetOperation(String regex) {
        boolean inClass = false;
        boolean escaped = false;
        for (int i = 0; i < regex.length(); i++) {
            char c = regex.charAt(i);
            if (!escaped && inClass && (c == '[' || regex.startsWith("&&", i))) {
                return true;
            }
            if (!escaped && (c == '[' || c == ']')) {
                inClass = c == '[';
            }
            escaped = !escaped && c == '\\';
        }
        return false;
    }

    /** Ends a pattern's backtracking, which nothing else can interrupt. */
    private record MeteredText(String text, Meter meter) implements CharSequence {
        @Override
        public char charAt(int index) {
            meter.step();
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
