package dev.belay.internal.ledger.sql;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Lets any Java string be stored. PostgreSQL refuses NUL, and UTF-8 has no form for half a surrogate pair, so each is
 * written as the control character SUB and four hex digits, as is SUB itself. Other text is stored as it is.
 */
public final class StoredText {
    private static final char ESCAPE = 0x1a;
    private static final Pattern ESCAPED = Pattern.compile("\\x1a([0-9a-f]{4})");

    private StoredText() {}

    public static String encode(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (needsEscape(text.charAt(i))) {
                return escape(text);
            }
        }
        return text;
    }

    public static String decode(String stored) {
        if (stored.indexOf(ESCAPE) < 0) {
            return stored;
        }
        return ESCAPED.matcher(stored)
                .replaceAll(
                        match -> Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(match.group(1)))));
    }

    private static String escape(String text) {
        StringBuilder stored = new StringBuilder(text.length() + 8);
        // A whole pair arrives here as one code point, which needs no escape.
        text.codePoints().forEach(c -> {
            if (needsEscape(c)) {
                stored.append(ESCAPE).append(HexFormat.of().toHexDigits((char) c));
            } else {
                stored.appendCodePoint(c);
            }
        });
        return stored.toString();
    }

    private static boolean needsEscape(int c) {
        return c == 0 || c == ESCAPE || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE);
    }
}
