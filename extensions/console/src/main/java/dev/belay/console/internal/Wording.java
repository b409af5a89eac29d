package dev.belay.console.internal;

import dev.belay.FailureClass;
import dev.belay.HistoryEntry;
import dev.belay.Operation;
import dev.belay.OperationState;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Belay's constants in plain words. */
public final class Wording {
    private static final Pattern CONSTANT = Pattern.compile("\\b[A-Z][A-Z_]{5,}\\b");
    private static final Pattern STATE = Pattern.compile("(?<=\\b(?:is|now|as) )[A-Z][A-Z_]{5,}\\b");
    private static final Pattern FAILED_ATTEMPT = Pattern.compile("(Attempt \\d+ failed[^:]*): (\\w+), (\\w+).*");

    private Wording() {}

    /** A clause, to follow a colon. */
    public static String cause(FailureClass failure) {
        return switch (failure) {
            case TRANSIENT -> "there was a passing fault, such as a timeout or a lost connection";
            case RATE_LIMITED -> "it was over a rate limit";
            case QUOTA_EXHAUSTED -> "the service's quota or credit has run out";
            case INVALID_INPUT -> "its arguments were not accepted";
            case DENIED -> "access was denied";
            case NOT_FOUND -> "what it names was not found";
            case CONFLICT -> "it was at odds with the present state";
            case KEY_IN_USE -> "the service was still working on an earlier request under the same key";
            case KEY_MISMATCH -> "its key had been used with other arguments";
            case UNSUPPORTED -> "the service cannot do this, or the tool has changed since it was recorded";
            case REJECTED -> "a business rule did not allow it";
            case CIRCUIT_OPEN -> "the breaker was open, so the service was not asked";
            case BUDGET_EXHAUSTED -> "its task ran out of budget";
            case CANCELLED -> "it was cancelled";
            case INVALID_OUTPUT -> "its result was not valid";
            case UNCLASSIFIED -> "the tool threw an exception that Belay does not recognise";
            default -> words(failure.name());
        };
    }

    /** Whether somebody said no, as opposed to something going wrong. */
    static boolean isRefusal(FailureClass failure) {
        return switch (failure) {
            case DENIED, REJECTED, INVALID_INPUT, NOT_FOUND, CONFLICT, KEY_MISMATCH -> true;
            default -> false;
        };
    }

    public static String step(HistoryEntry entry) {
        return switch (entry.kind()) {
            case RESOLVED -> entry.state() == OperationState.SUCCEEDED ? "Marked applied" : "Marked not applied";
            case RECONCILED -> "Looked up";
            case REOPENED -> "Decline lifted";
            case ERASED -> "Personal data erased";
            default -> capitalised(words(entry.kind().name()));
        };
    }

    /** An entry's detail. What a person wrote is left as it is, and advice for the developer is left to {@link Advice}. */
    public static String detail(HistoryEntry entry) {
        if (entry.actor().isPresent()) {
            return entry.detail();
        }
        var attempt = FAILED_ATTEMPT.matcher(entry.detail());
        if (attempt.matches()) {
            String effect = switch (attempt.group(3)) {
                case "NOT_APPLIED" -> " It applied nothing.";
                case "UNKNOWN" -> " It may have been applied.";
                default -> "";
            };
            return attempt.group(1) + ": " + cause(attempt.group(2)) + "." + effect;
        }
        return switch (entry.kind()) {
            case FAILED, DEFERRED, IN_DOUBT, RECONCILED ->
                capitalised(CONSTANT.matcher(entry.detail()).replaceAll(found -> cause(found.group())));
            default -> plain(entry.detail());
        };
    }

    /** One of Belay's messages, with each state that it names in words. */
    public static String plain(String message) {
        return STATE.matcher(message).replaceAll(found -> switch (found.group()) {
            case "AWAITING_APPROVAL" -> "waiting for a decision";
            case "NEEDS_REVIEW" -> "under review";
            case "UNKNOWN" -> "in doubt";
            case "RUNNING", "DEFERRED", "ACCEPTED", "UNDONE" -> words(found.group());
            case "SUCCEEDED" -> "done";
            case "FAILED" -> "closed with nothing applied";
            default -> found.group();
        });
    }

    /** The facts that an operation has, under their labels, in reading order. */
    public static Map<String, String> details(Operation operation) {
        Map<String, String> details = new LinkedHashMap<>();
        details.put("Reference", operation.reference());
        details.put("Id", operation.id());
        details.put("Tool", operation.tool());
        operation.key().ifPresent(key -> details.put("Key", key));
        operation.caller().tenant().ifPresent(tenant -> details.put("Tenant", tenant));
        operation.caller().principal().ifPresent(principal -> details.put("Principal", principal));
        details.put("Conversation", operation.caller().conversationId());
        details.put("Owner", operation.owner());
        details.put("Recorded", Times.exact(operation.createdAt()));
        details.put("Attempts", Integer.toString(operation.attempts()));
        if (operation.approvals().size() > 1) {
            details.put("Approved by", String.join(", ", operation.approvals()));
        } else {
            operation.approvedBy().ifPresent(by -> details.put("Approved by", by));
        }
        operation.replacedBy().ifPresent(id -> details.put("Replaced by", id));
        operation.undoes().ifPresent(id -> details.put("Undoes", id));
        operation.undoneBy().ifPresent(id -> details.put("Its undo", id));
        operation.repeatOf().ifPresent(id -> details.put("Repeats", id));
        operation.traceId().ifPresent(trace -> details.put("Trace", trace));
        return details;
    }

    /** Such as {@code 1 review} or {@code 1,200 reviews}. */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** A later release may have written a constant that this one lacks. */
    private static String cause(String constant) {
        try {
            return cause(FailureClass.valueOf(constant));
        } catch (IllegalArgumentException unknown) {
            return words(constant);
        }
    }

    private static String words(String constant) {
        return constant.replace('_', ' ').toLowerCase(Locale.ROOT);
    }

    private static String capitalised(String text) {
        return text.isEmpty() ? text : Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }
}
