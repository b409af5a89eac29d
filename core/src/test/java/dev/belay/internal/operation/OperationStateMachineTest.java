package dev.belay.internal.operation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.OperationState;
import dev.belay.internal.operation.machine.OperationStateMachine;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The diagram of states in docs/operations.md, as tables. A keyed tool sends an idempotency key, and a plain one does not. */
class OperationStateMachineTest {
    private static StoredOperation after(String tool, String story) {
        ToolEffect effect =
                tool.equals("keyed") ? ToolEffect.idempotent(Duration.ofHours(24)) : ToolEffect.sideEffect();
        return Examples.after(
                Examples.unrecorded(tool, "rent", effect, null, Examples.CALLER), story, Examples.EARLIER_TASK);
    }

    @ParameterizedTest(name = "{0}: {1}; then {3} gives {4}")
    @CsvSource(delimiter = '|', textBlock = """
            # tool | so far                                   | state             | event                   | next state
            plain | asked for approval                        | AWAITING_APPROVAL | approved                | AWAITING_APPROVAL
            plain | asked for approval, approved              | AWAITING_APPROVAL | started                 | RUNNING
            plain | asked for approval, approved              | AWAITING_APPROVAL | released                | DEFERRED
            plain | asked for approval                        | AWAITING_APPROVAL | declined                | FAILED
            plain | asked for approval                        | AWAITING_APPROVAL | withdrawn               | FAILED
            plain | asked for approval                        | AWAITING_APPROVAL | replaced                | FAILED
            plain | asked for approval, declined              | FAILED            | reopened                | AWAITING_APPROVAL
            plain | asked the user                            | AWAITING_APPROVAL | confirmed               | AWAITING_APPROVAL
            plain | asked the user                            | AWAITING_APPROVAL | declined by the user    | FAILED
            plain | asked for approval                        | AWAITING_APPROVAL | tool changed            | FAILED
            plain | started                                   | RUNNING           | succeeded               | SUCCEEDED
            plain | started, rejected                         | RUNNING           | released                | FAILED
            plain | started, throttled                        | RUNNING           | released                | DEFERRED
            keyed | started, timed out                        | RUNNING           | released                | UNKNOWN
            plain | started, given up on                      | RUNNING           | released                | UNKNOWN
            plain | started, timed out                        | RUNNING           | released                | NEEDS_REVIEW
            keyed | started, timed out, started, second rejected | RUNNING        | released                | NEEDS_REVIEW
            plain | started, throttled, released              | DEFERRED          | started                 | RUNNING
            plain | started, throttled, released              | DEFERRED          | asked for approval      | AWAITING_APPROVAL
            plain | started, throttled, released              | DEFERRED          | withdrawn               | FAILED
            keyed | started, timed out, released              | UNKNOWN           | started                 | RUNNING
            keyed | started, timed out, released              | UNKNOWN           | found applied           | SUCCEEDED
            keyed | started, timed out, released              | UNKNOWN           | found never applied     | DEFERRED
            keyed | started, timed out, released              | UNKNOWN           | tool changed            | NEEDS_REVIEW
            plain | started, given up on, released            | UNKNOWN           | succeeded               | SUCCEEDED
            plain | started, given up on, released            | UNKNOWN           | rejected                | FAILED
            plain | started, timed out, released              | NEEDS_REVIEW      | resolved as applied     | SUCCEEDED
            plain | started, timed out, released              | NEEDS_REVIEW      | resolved as not applied | FAILED
            plain | started, timed out, released              | NEEDS_REVIEW      | found never applied     | DEFERRED
            plain | started, given up on, released, resolved as not applied | FAILED | succeeded            | SUCCEEDED
            plain | started                                   | RUNNING           | accepted                | ACCEPTED
            plain | started, accepted                         | ACCEPTED          | completed               | SUCCEEDED
            plain | started, accepted                         | ACCEPTED          | completion failed       | FAILED
            plain | started, accepted                         | ACCEPTED          | found never applied     | FAILED
            plain | started, accepted, completed              | SUCCEEDED         | completion failed       | SUCCEEDED
            plain | started, succeeded                        | SUCCEEDED         | undo begun              | SUCCEEDED
            plain | started, succeeded, undo begun            | SUCCEEDED         | undo failed             | SUCCEEDED
            plain | started, succeeded, undo begun            | SUCCEEDED         | undone                  | UNDONE
            """)
    void anEventLeadsToAState(String tool, String story, OperationState state, String event, OperationState next) {
        StoredOperation before = after(tool, story);

        StoredOperation after = Examples.after(before, event, Examples.EARLIER_TASK);

        assertThat(before.state()).isEqualTo(state);
        assertThat(after.state()).isEqualTo(next);
        assertThat(after.version()).isEqualTo(before.version() + 1);
        assertThat(after.revision()).isGreaterThan(before.revision());
    }

    @ParameterizedTest(name = "{0}; then {1} is not allowed")
    @CsvSource(delimiter = '|', textBlock = """
            asked for approval, approved  | approved
            asked for approval, declined  | approved
            asked for approval, declined  | started
            asked for approval            | retry requested
            asked for approval            | confirmed
            asked for approval, edited    | reopened
            asked the user, declined by the user | reopened
            asked both, confirmed         | declined by the user
            started                       | withdrawn
            started                       | declined
            started                       | resolved as not applied
            started, timed out, released  | withdrawn
            started, timed out, released  | succeeded
            started, throttled, released  | resolved as applied
            started, throttled, released  | found never applied
            started, succeeded            | started
            started, succeeded            | released
            started, succeeded            | resolved as not applied
            started, rejected, released   | retry requested
            started, accepted             | withdrawn
            started, succeeded            | completed
            started, timed out, released  | undone
            started, throttled, released  | approver answered
            """)
    void anEventThatIsNotAllowedChangesNothing(String story, String event) {
        StoredOperation before = after("plain", story);

        assertThat(OperationStateMachine.allows(before, Examples.event(event, "task")))
                .isFalse();
        assertThat(Examples.after(before, event, "task")).isSameAs(before);
    }

    @ParameterizedTest(name = "{0}: approver {1}, dead letter {2}")
    @CsvSource(delimiter = '|', textBlock = """
            # so far                                       | approver | dead letter
            offered to the approver                        | true     | false
            offered to the approver, letter delivered      | true     | false
            offered to the approver, approver answered     | false    | false
            offered to the approver, withdrawn             | false    | false
            started, throttled, released                   | false    | true
            started, throttled, released, retry requested  | false    | true
            started, throttled, released, letter delivered | false    | false
            started, throttled, released, offered to the approver | true | false
            """)
    void whoHasYetToHearOfIt(String story, boolean approver, boolean deadLetter) {
        PendingWork work = after("plain", story).pendingWork();

        assertThat(work.approverDue()).isEqualTo(approver);
        assertThat(work.deadLetterDue()).isEqualTo(deadLetter);
    }

    @ParameterizedTest(name = "{0}: {1}; after {2} it is {3}")
    @CsvSource(delimiter = '|', textBlock = """
            plain | asked for approval           | PT24H | FAILED
            plain | started, throttled, released | PT24H | FAILED
            keyed | started                      | PT30S | UNKNOWN
            plain | started                      | PT30S | NEEDS_REVIEW
            keyed | started, timed out, released | PT15M | NEEDS_REVIEW
            plain | started, accepted            | PT1H  | NEEDS_REVIEW
            """)
    void aStateRunsOutAtItsTimeAndNoSooner(String tool, String story, Duration time, OperationState next) {
        StoredOperation before = after(tool, story);

        assertThat(Examples.after(before, time.minusMillis(1), new OperationEvent.TimePassed()))
                .isSameAs(before);
        assertThat(Examples.after(before, time, new OperationEvent.TimePassed()).state())
                .isEqualTo(next);
    }
}
