package dev.belay.console.internal;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Spells out each character that a reader could not see, or that would move, hide or reorder the text around it. */
public final class Visible {
    /** Controls, formats, unassigned and private code points, odd spaces, and the letters and marks that have no ink. */
    private static final String UNSEEN = "[\\p{C}\\p{Z}\\x{34f}\\x{115f}\\x{1160}\\x{17b4}\\x{17b5}\\x{180b}-\\x{180f}"
            + "\\x{2800}\\x{3164}\\x{fe00}-\\x{fe0f}\\x{ffa0}\\x{e0100}-\\x{e01ef}&&[^ ]]";

    private static final Pattern IN_LINE = Pattern.compile(UNSEEN);

    /** A value may run over several lines, but white space at either end of it would go unnoticed. */
    private static final Pattern IN_VALUE = Pattern.compile("\\A\\s|\\s\\z|(?!\\n)" + UNSEEN);

    private Visible() {}

    /**
     * A stretch of a value.
     *
     * @param text its characters, or the code of one that is unseen
     * @param unseen whether it is such a code
     */
    public record Piece(String text, boolean unseen) {}

    /** The text on one line, with each unseen character written like {@code <U+202E>}. */
    public static String line(String text) {
        return isPlain(text) ? text : IN_LINE.matcher(text).replaceAll(found -> "<" + code(found.group()) + ">");
    }

    /** The same JSON, with each unseen character as an escape. It must be compact, so that all of them are in strings. */
    public static String json(String compact) {
        return IN_LINE.matcher(compact)
                .replaceAll(found -> found.group()
                        .chars()
                        .mapToObj(unit -> "\\\\u" + HexFormat.of().toHexDigits((char) unit))
                        .collect(Collectors.joining()));
    }

    /** The text without what pasting brings along at either end, such as a non-breaking or a zero-width space. */
    public static String trimmed(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isPadding(text.charAt(start))) {
            start++;
        }
        while (start < end && isPadding(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isPadding(char character) {
        return Character.isWhitespace(character)
                || Character.isSpaceChar(character)
                || Character.getType(character) == Character.FORMAT;
    }

    /** Most text is printable ASCII, and the pattern would take most of a long listing's time. */
    private static boolean isPlain(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }

    /** A value, split so that its unseen characters can be set apart from text that only imitates their codes. */
    public static List<Piece> pieces(String value) {
        List<Piece> pieces = new ArrayList<>();
        Matcher unseen = IN_VALUE.matcher(value);
        int from = 0;
        while (unseen.find()) {
            if (unseen.start() > from) {
                pieces.add(new Piece(value.substring(from, unseen.start()), false));
            }
            pieces.add(new Piece(code(unseen.group()), true));
            from = unseen.end();
        }
        if (from < value.length()) {
            pieces.add(new Piece(value.substring(from), false));
        }
        return pieces;
    }

    private static String code(String character) {
        return String.format(Locale.ROOT, "U+%04X", character.codePointAt(0));
    }
}
