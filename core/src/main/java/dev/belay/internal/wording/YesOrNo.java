package dev.belay.internal.wording;

import dev.belay.Caller;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads a plain yes or no: a message made only of the language's words for it, and of words such as "please". A question mark,
 * a condition or any other word makes it neither.
 */
public final class YesOrNo {
    private static final int LONGEST_MESSAGE = 200;

    /** Accents, apostrophes, skin tones and the sign that asks for an emoji's colours. */
    private static final Pattern IGNORED = Pattern.compile("[\\u0300-\\u036F'’\\x{1F3FB}-\\x{1F3FF}\\uFE0F]");

    private static final Pattern BETWEEN_WORDS = Pattern.compile("[\\s\\p{Z}\\p{Pd}.,;!¡。、،।\"“”„«»]+");

    private YesOrNo() {}

    public static boolean isYes(String message, Caller caller) {
        return says("answer.yes", message, MessageBundle.of(caller));
    }

    public static boolean isNo(String message, Caller caller) {
        return says("answer.no", message, MessageBundle.of(caller));
    }

    private static boolean says(String key, String message, MessageBundle messages) {
        if (message.length() > LONGEST_MESSAGE) {
            return false;
        }
        List<String> answers = phrases(messages.get(key));
        List<String> allowed = Stream.concat(answers.stream(), phrases(messages.get("answer.polite")).stream())
                .sorted(Comparator.comparing(String::length).reversed())
                .toList();
        boolean answered = false;
        for (String rest = plain(message); !rest.isBlank(); ) {
            String next = allowed.stream().filter(rest::startsWith).findFirst().orElse(null);
            if (next == null) {
                return false;
            }
            answered |= answers.contains(next);
            rest = rest.substring(next.length());
        }
        return answered;
    }

    private static List<String> phrases(String list) {
        return Stream.of(list.split(",", -1))
                .map(YesOrNo::plain)
                .filter(phrase -> !phrase.isBlank())
                .toList();
    }

    /** Lower-case words with one space after each. */
    private static String plain(String text) {
        String folded = Normalizer.normalize(text, Normalizer.Form.NFKD).toLowerCase(Locale.ROOT);
        String words = IGNORED.matcher(folded).replaceAll("");
        return BETWEEN_WORDS.matcher(words).replaceAll(" ").strip() + " ";
    }
}
