package dev.belay.internal.plan;

import dev.belay.FailureClass;
import dev.belay.Outcome;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a call that corrects a failed one, such as the same refund with its date in the right format. A corrected
 * failure is left out of what the user is told. {@link TaskState}'s lock guards it.
 */
final class Corrections {
    private static final Set<FailureClass> CORRECTABLE =
            Set.of(FailureClass.INVALID_INPUT, FailureClass.REJECTED, FailureClass.NOT_FOUND, FailureClass.CONFLICT);

    /** The failed calls that nothing has corrected yet, with the arguments that each was sent. */
    private final Map<TaskEntry, @Nullable SentArguments> uncorrected = new LinkedHashMap<>();

    void failed(TaskEntry entry, @Nullable SentArguments sent) {
        uncorrected.put(entry, sent);
    }

    /**
     * Marks the failures that this call corrects, at most one of each earlier reply. Two failures in one reply were two
     * actions, and one call cannot stand for both.
     */
    void correctWith(CallIdentity call, Subjects subjects, Outcome outcome, @Nullable SentArguments sent, int reply) {
        Set<Integer> correctedReplies = new HashSet<>();
        uncorrected.keySet().removeIf(failed -> {
            failed.corrected |= failed.firstReply < reply
                    && corrects(failed, call, subjects, outcome, sent)
                    && correctedReplies.add(failed.firstReply);
            return failed.corrected;
        });
    }

    private boolean corrects(
            TaskEntry failed, CallIdentity call, Subjects subjects, Outcome outcome, @Nullable SentArguments sent) {
        if (failed.call != null && failed.call.fingerprint().equals(call.fingerprint())) {
            return true;
        }
        Outcome failure = failed.answer;
        if (failure == null
                || !failure.tool().equals(outcome.tool())
                || failure.failureClass().filter(CORRECTABLE::contains).isEmpty()) {
            return false;
        }
        if (failed.call != null && failed.call.key() != null) {
            return Objects.equals(failed.call.keyHash(), call.keyHash());
        }
        SentArguments before = uncorrected.get(failed);
        return failed.action.subjects().areSameAs(subjects)
                || (before != null && sent != null && before.isCorrectedBy(sent));
    }
}
