package dev.belay.internal.failure;

import dev.belay.Effect;
import dev.belay.FailureContext;
import dev.belay.internal.failure.client.Causes;
import dev.belay.internal.failure.client.HttpClients;
import java.io.IOException;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the signs that an exception is no refusal, whatever its type is declared to mean. */
final class Outages {
    private static final String TIMEOUT =
            "timed?[ _-]?out(?!side|put|_| of range| must| should| is required)|deadline[ _]?exceeded"
                    + "|(?:no|without a) (?:response|reply|answer)\\b|(?:did ?n.t|not|failed to) respond|took too long|gave up waiting"
                    + "|zeitüberschreitung|délai d.attente|tiempo de espera";

    private static final String LOST_CONNECTION =
            "(?:connection|socket|stream|transport|channel)(?: to(?: \\S{1,200}){1,3}?)?(?: was| has been| is)?"
                    + "(?: unexpectedly| forcibly| prematurely)?[ _]?"
                    + "(?:reset|closed|closing|lost|aborted|dropped|broken|terminated|interrupted|refused|error|fail|ended)"
                    + "|(?:lost|closed|dropped|broken|reset)(?: the)? connection|disconnected|hang ?up|hung up|broken pipe"
                    + "|network ?(?:error|failure|is unreachable)|fetch failed|failed to fetch|premature close|i/o error"
                    + "|\\b(?:econn[a-z]+|epipe|enetunreach|ehostunreach|eof|ioexception|socketexception)\\b|net::err_"
                    + "|context cancell?ed|(?:request|operation) was (?:aborted|interrupted)"
                    + "|received no bytes|(?:unexpected|premature) end of (?:file|stream|content|chunk)|link failure|gone away|goaway|rst_stream"
                    + "|terminated the handshake|other side closed|(?:browser|page|target) (?:has been )?closed|(?:sleep|wait) interrupted";

    /** What {@code "Error: " + e.getMessage()} gives for an exception with no message, such as a future's timeout. */
    private static final String NO_REASON = "\\A\\W*+error\\W*+(?:null)?\\W*+\\z";

    /** A number alone may be an amount or an id, so it counts only after a word that introduces a status, or a URL. */
    private static final String SERVER_ERROR = "internal[ _]?(?:server[ _]?)?error|server[ _]error|bad[ _]?gateway"
            + "|service[ _]?(?:is )?(?:temporarily )?unavailable|\\b5xx\\b|-32603"
            + "|(?:http(?:/[\\d.]{1,3})?|status|code|error|returned|responded(?: with)?|response|failed(?: with)?|://\\S{1,500}:(?= ))"
            + "[\\s:=\"'(\\[]{0,4}5[02]\\d(?![.,]?\\d| (?:exceeds|is (?:more|less|above|below|over)|has expired)\\b)";

    private static final Pattern WORDS = Pattern.compile(
            String.join("|", TIMEOUT, LOST_CONNECTION, NO_REASON, SERVER_ERROR),
            Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);

    private static final int SEARCHED_AT_EACH_END = 16_000;

    private Outages() {}

    /** Whether the error, a cause or a suppressed exception is a 5xx, a timeout, an interrupt or an I/O error. */
    static boolean isAmongCauses(Throwable error, FailureContext context) {
        return links(error).anyMatch(link -> isOutage(link, context));
    }

    /** Whether a message or a returned text speaks of one. That is a hint only, since the text may quote a user. */
    static boolean isMentioned(Throwable error) {
        return links(error)
                .anyMatch(link -> mentions(link.getMessage())
                        || mentions(ModelText.in(link).orElse(null)));
    }

    private static boolean isOutage(Throwable link, FailureContext context) {
        boolean inDoubt = BuiltInClassifier.INSTANCE
                .classify(link, context)
                .filter(failure -> failure.effect() == Effect.UNKNOWN)
                .isPresent();
        // Some clients' exception for a 404 is an IOException, so a response is judged by its status.
        return inDoubt
                || HttpClients.responseIn(link)
                        .map(response -> response.status() >= 500)
                        .orElseGet(() -> link instanceof IOException
                                || link instanceof Error
                                || link.getClass().getSimpleName().contains("Timeout"));
    }

    private static boolean mentions(@Nullable String text) {
        if (text == null) {
            return false;
        }
        // A long error has its reason at the start or, like a Python traceback, at the end.
        String ends = text.length() <= 2 * SEARCHED_AT_EACH_END
                ? text
                : text.substring(0, SEARCHED_AT_EACH_END) + "\n" + text.substring(text.length() - SEARCHED_AT_EACH_END);
        return WORDS.matcher(ends).find();
    }

    private static Stream<Throwable> links(Throwable error) {
        return Causes.all(error).stream()
                .flatMap(link -> Stream.concat(
                        Stream.of(link),
                        Arrays.stream(link.getSuppressed()).flatMap(earlier -> Causes.all(earlier).stream())));
    }
}
