package dev.belay.internal.wording;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes a model's text one line that reads the same as plain text, as Markdown and as HTML. Belay cannot know which of these a
 * chat shows, so a character with a meaning is exchanged for one that looks like it, and not escaped.
 */
final class PlainText {
    private static final String MARKUP = "<>[]\uFF3B\uFF3D`*~|\\\"“”„‟«»\uFF02";
    private static final String HARMLESS = "‹›()()'∗∼¦∖''''''''";

    private static final Pattern SPACE = Pattern.compile("[\\p{Z}\\p{Cc}]+");

    /** The two joiners stay, since Persian and emoji are spelt with them. */
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cf}\\p{Cs}&&[^\\u200C\\u200D]]");

    /** A pile of accents would be drawn over the lines around it. */
    private static final Pattern PILED_MARKS = Pattern.compile("(\\p{M}{4})\\p{M}+");

    /** Within a word, Markdown leaves an underscore alone. */
    private static final Pattern EMPHASIS = Pattern.compile("(?<![\\p{L}\\p{N}])_|_(?![\\p{L}\\p{N}])");

    private static final Pattern ENTITY = Pattern.compile("&(?=#|\\w{1,32};)");
    private static final Pattern WORD = Pattern.compile("[^ ]+");
    private static final Pattern WEB_ADDRESS =
            Pattern.compile("://|www\\.|[\\p{L}\\p{N}]\\.\\p{L}{2,24}/", Pattern.CASE_INSENSITIVE);

    private PlainText() {}

    static String of(String text) {
        String line = oneLine(text);
        for (int i = 0; i < MARKUP.length(); i++) {
            line = line.replace(MARKUP.charAt(i), HARMLESS.charAt(i));
        }
        line = PILED_MARKS.matcher(line).replaceAll("$1");
        line = EMPHASIS.matcher(line).replaceAll("ˍ");
        line = ENTITY.matcher(line).replaceAll("＆");
        return WORD.matcher(line).replaceAll(word -> Matcher.quoteReplacement(unlinked(word.group())));
    }

    /** A user who is asked to agree to a text must see that it holds more than can be shown. */
    static String withHiddenPartsMarked(String text) {
        return INVISIBLE.matcher(text).replaceAll("\uFFFD");
    }

    /** For the application's own text, whose markup is its own affair. */
    static String oneLine(String text) {
        return SPACE.matcher(INVISIBLE.matcher(text).replaceAll(""))
                .replaceAll(" ")
                .strip();
    }

    /** Chats turn a web address into a link, which would then seem to come from the application. */
    private static String unlinked(String word) {
        return WEB_ADDRESS.matcher(word).find() ? word.replace("://", "(:)//").replace(".", "(.)") : word;
    }
}
