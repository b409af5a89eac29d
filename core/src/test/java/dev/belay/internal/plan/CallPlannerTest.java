package dev.belay.internal.plan;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.BlockRule;
import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.Outcome;
import dev.belay.internal.operation.Examples;
import dev.belay.internal.operation.OperationEvent;
import dev.belay.internal.operation.StoredOperation;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The tables of docs/operations.md: which operation a call is, and the fence. In each row the ledger holds one operation,
 * made by the call {@code rent}. The tools {@code pay} and {@code wire} share a dependency, and {@code mail} shares nothing.
 */
class CallPlannerTest {
    private static final String TASK = "this";
    private static final ToolEffect BANK = ToolEffect.sideEffect().withDependency("bank");
    private static final ToolEffect ON_AN_ORDER = ToolEffect.sideEffect().withSubjects("order");
    private static final Map<String, ToolEffect> TOOLS = Map.ofEntries(
            entry("pay", BANK),
            entry("wire", BANK),
            entry("mail", ToolEffect.sideEffect()),
            entry("charge", ToolEffect.idempotent(Duration.ofHours(24))),
            entry("release", ToolEffect.sideEffect().withApproval()),
            entry("page", ToolEffect.sideEffect().withFallback()),
            entry("rename", ToolEffect.naturallyIdempotent()),
            entry("refund", ToolEffect.sideEffect()),
            entry("void", ToolEffect.sideEffect().withUndoes("pay")),
            entry("add", ToolEffect.sideEffect().withRepeatable()),
            entry("cancel", ON_AN_ORDER),
            entry("change", ON_AN_ORDER),
            entry("resize", ON_AN_ORDER.withApproval()));
    private static final Map<String, String> STORIES = Map.ofEntries(
            entry("in doubt", "started, timed out, released"),
            entry("in doubt, and told", "started, timed out, released, told"),
            entry("running", "started"),
            entry("awaiting approval", "asked for approval"),
            entry("approved", "asked for approval, approved"),
            entry("declined", "asked for approval, declined"),
            entry("deferred", "started, throttled, released"),
            entry("retried", "started, throttled, released, retry requested"),
            entry("succeeded", "started, succeeded"),
            entry("failed", "started, rejected, released"),
            entry("accepted", "started, accepted"),
            entry("being undone", "started, succeeded, undo begun"),
            entry("undone", "started, succeeded, undone"),
            entry("undone by an operator", "started, succeeded, undone by an operator"));

    private final ReplyCounter replies = new ReplyCounter();
    private final TaskState task =
            new TaskState(TASK, Examples.CALLER, replies, operation -> new Action("", "", null, subjectsOf(operation)));
    private Duration age = Duration.ZERO;
    private RelatedOperations.Access access = RelatedOperations.Access.READ_WRITE;
    private Failure denial;
    private boolean reconciled = true;

    @ParameterizedTest(name = "{0} is {1}, and the task {2}: {3} is {4}")
    @CsvSource(delimiter = '|', textBlock = """
            # operation | it is           | the task                | call        | plan
            pay     | in doubt          | knows nothing           | pay Rent    | RELATED_IN_DOUBT
            pay     | in doubt          | checked it              | wire Rent   | RELATED_IN_DOUBT
            pay     | in doubt          | checked it a day later  | pay Rent    | RunNew
            pay     | accepted          | checked it a day later  | pay Rent    | RELATED_ACCEPTED
            pay     | accepted          | knows nothing           | mail rent   | RunNew
            pay     | running           | knows nothing           | pay Rent    | RELATED_RUNNING
            pay     | running           | is running it           | pay water   | RunNew
            pay     | approved          | checked it              | pay Rent    | RELATED_ABOUT_TO_RUN
            pay     | retried           | knows nothing           | pay Rent    | RELATED_ABOUT_TO_RUN
            pay     | awaiting approval | knows nothing           | pay Rent    | RELATED_AWAITS_APPROVAL
            pay     | awaiting approval | checked it              | pay water   | RunNew
            pay     | succeeded         | knows nothing           | pay Rent    | RELATED_SUCCESS_UNSEEN
            pay     | succeeded         | checked it              | pay water   | RunNew
            pay     | succeeded         | follows its report      | pay water   | RunNew
            pay     | succeeded         | has just confirmed it   | pay Rent    | CONFIRMED_IN_THIS_REPLY
            pay     | succeeded         | confirmed it earlier    | pay water   | RunNew
            pay     | deferred          | knows nothing           | pay Rent    | RunNew
            pay     | in doubt, and told | opened with it         | wire Rent   | RELATED_IN_DOUBT
            cancel  | in doubt          | knows nothing           | cancel Rent | RELATED_IN_DOUBT
            cancel  | in doubt          | knows nothing           | cancel water | RunNew
            cancel  | succeeded         | knows nothing           | cancel water | RunNew
            pay     | failed            | asked for it            | pay Rent    | RunNew
            rename  | in doubt          | asked for it            | rename Rent | RunNew
            """)
    void aCallThatMayBeAnotherInOtherWords(String tool, String state, String knowledge, String call, String plan) {
        assertThat(plan(call, operation(tool, state, knowledge))).isEqualTo(plan);
    }

    @ParameterizedTest(name = "{0} is {1}, and the task {2}: {3} is {4}")
    @CsvSource(delimiter = '|', textBlock = """
            # operation | it is           | the task                | call          | plan
            pay     | in doubt          | asked for it            | mail rent     | TASK_HAS_DOUBT
            rename  | in doubt          | asked for it            | mail rent     | TASK_HAS_DOUBT
            pay     | in doubt          | asked for it            | page help     | RunNew
            pay     | in doubt, and told | opened with it         | mail rent     | RunNew
            cancel  | in doubt          | asked for it            | change water  | RunNew
            cancel  | in doubt          | asked for it            | change Rent   | TASK_HAS_DOUBT
            cancel  | in doubt          | asked for it            | mail water    | TASK_HAS_DOUBT
            cancel  | in doubt          | knows nothing           | change water  | RunNew
            resize  | declined          | asked for it            | change water  | RunNew
            resize  | awaiting approval | asked for it            | change water  | RunNew
            resize  | awaiting approval | asked for it            | change rent   | TASK_AWAITS_APPROVAL
            pay     | in doubt          | knows nothing           | mail rent     | DOUBT_UNCHECKED
            pay     | in doubt          | opened with it          | mail rent     | DOUBT_UNCHECKED
            pay     | in doubt          | checked it              | mail rent     | RunNew
            pay     | succeeded         | has just confirmed it   | mail rent     | CONFIRMED_IN_THIS_REPLY
            pay     | succeeded         | knows nothing           | mail rent     | RunNew
            release | declined          | asked for it            | mail rent     | TASK_WAS_REFUSED
            release | declined          | knows nothing           | mail rent     | RunNew
            release | awaiting approval | asked for it            | mail rent     | TASK_AWAITS_APPROVAL
            release | awaiting approval | asked for it            | release water | RunNew
            void    | succeeded         | knows nothing           | mail rent     | UNDO_UNSEEN
            void    | succeeded         | checked it              | mail rent     | RunNew
            """)
    void aCallThatMayBeAWayRound(String tool, String state, String knowledge, String call, String plan) {
        assertThat(plan(call, operation(tool, state, knowledge))).isEqualTo(plan);
    }

    @ParameterizedTest(name = "{0} is {1}, and the task {2}: {3} is {4}")
    @CsvSource(delimiter = '|', textBlock = """
            # operation | it is           | the task                      | call         | plan
            pay     | succeeded         | knows nothing                 | pay rent     | Existing
            pay     | succeeded         | follows its report            | pay rent     | Existing
            pay     | succeeded         | follows its report by an hour | pay rent     | RunNew
            rename  | succeeded         | asked for it                  | rename rent  | RunNew
            add     | succeeded         | asked for it                  | add rent     | RunNew
            add     | succeeded         | follows its report            | add rent     | RunNew
            add     | succeeded         | knows nothing                 | add rent     | Existing
            add     | in doubt          | asked for it                  | add rent     | Existing
            pay     | running           | knows nothing                 | pay rent     | Existing
            pay     | deferred          | knows nothing                 | pay rent     | RunAgain
            pay     | in doubt          | knows nothing                 | pay rent     | Existing
            charge  | in doubt          | knows nothing                 | charge rent  | Replay
            charge  | in doubt          | has not reconciled it         | charge rent  | ReconcileFirst
            pay     | failed            | asked for it                  | pay rent     | SameAnswer
            pay     | failed            | knows nothing                 | pay rent     | RunNew
            release | declined          | knows nothing                 | release rent | Existing
            pay     | being undone      | knows nothing                 | pay rent     | BEING_UNDONE
            pay     | undone            | follows its report            | pay rent     | RunNew
            pay     | undone by an operator | follows its report        | pay rent     | UNDONE
            pay     | undone by an operator | follows its report by an hour | pay rent | RunNew
            refund  | succeeded         | follows its report by an hour | refund rent  | Existing
            refund  | succeeded         | follows its report            | refund Rent  | KEY_MISMATCH
            refund  | deferred          | knows nothing                 | refund Rent  | RunNew
            refund  | succeeded         | is another principal's        | refund rent  | KEY_TAKEN
            pay     | succeeded         | is denied                     | pay rent     | ACCESS_DENIED
            pay     | deferred          | is denied                     | pay rent     | Refused
            pay     | deferred          | cannot write the ledger       | pay rent     | Existing
            pay     | deferred          | cannot write the ledger       | mail rent    | Refused
            pay     | succeeded         | cannot read the ledger        | pay rent     | NotSent
            pay     | running           | saw a success it cannot write | pay rent     | SameAnswer
            pay     | being undone      | saw a success it cannot write | pay rent     | BEING_UNDONE
            pay     | undone by an operator | saw a success it cannot write | pay rent | UNDONE
            """)
    void whichOperationACallIs(String tool, String state, String knowledge, String call, String plan) {
        assertThat(plan(call, operation(tool, state, knowledge))).isEqualTo(plan);
    }

    @Test
    void aRetryByIdIsBlockedByAPossibleRedo() {
        StoredOperation deferred = stored("pay", "deferred", Examples.EARLIER_TASK, Examples.CALLER);
        StoredOperation redo = reported(stored("wire", "succeeded", Examples.EARLIER_TASK, Examples.CALLER));
        RelatedOperations related =
                new RelatedOperations(List.of(deferred), Set.of(), Map.of(), deferred, redo, access);

        assertThat(plan(call(SideEffectCall.Naming.RETRY, deferred), related))
                .isEqualTo(new Plan.Blocked(BlockRule.POSSIBLY_REDONE, redo.id(), Effect.APPLIED));
    }

    @Test
    void anUndoIsBlockedWhileWhatItReversesIsInDoubt() {
        StoredOperation doubt = stored("pay", "in doubt", Examples.EARLIER_TASK, Examples.CALLER);
        StoredOperation undo = Examples.unrecorded("void", "rent", TOOLS.get("void"), null, Examples.CALLER);
        RelatedOperations related = new RelatedOperations(List.of(doubt), Set.of(), Map.of(), doubt, null, access);

        assertThat(plan(call(SideEffectCall.Naming.UNDO, undo), related))
                .isEqualTo(new Plan.Blocked(BlockRule.DOUBT_BEFORE_UNDO, doubt.id(), null));
    }

    @Test
    void aCallThatAnApproverEditedIsToldOfTheEditedVersion() {
        StoredOperation edited = Examples.after(
                Examples.unrecorded("release", "less", TOOLS.get("release"), null, Examples.CALLER),
                "started, succeeded",
                TASK);
        StoredOperation original = Examples.after(
                stored("release", "awaiting approval", Examples.EARLIER_TASK, Examples.CALLER),
                Duration.ZERO,
                new OperationEvent.Replaced(edited.id(), "ops"));
        RelatedOperations related =
                new RelatedOperations(List.of(original, edited), Set.of(), Map.of(), null, null, access);

        assertThat(plan(call(SideEffectCall.Naming.BY_ARGUMENTS, original), related))
                .isEqualTo(new Plan.Blocked(BlockRule.REPLACED, edited.id(), Effect.APPLIED));
    }

    @Test
    void everyRuleHasARow() {
        String rows = Stream.of(CallPlannerTest.class.getDeclaredMethods())
                .flatMap(method -> Stream.ofNullable(method.getAnnotation(CsvSource.class)))
                .map(CsvSource::textBlock)
                .collect(Collectors.joining());

        assertThat(BlockRule.values())
                .filteredOn(rule -> !rows.contains("| " + rule + "\n"))
                .containsExactlyInAnyOrder(
                        // These need more than one operation or a named one, and have the tests above.
                        BlockRule.POSSIBLY_REDONE,
                        BlockRule.DOUBT_BEFORE_UNDO,
                        BlockRule.REPLACED,
                        // The planner never gives these.
                        BlockRule.CHANGED_SINCE_READ,
                        BlockRule.NOT_ALLOWED);
    }

    /** Without this, the fence could see "told unknown" from before an answer, and "no doubt" from after it. */
    @Test
    void aSnapshotNeverShowsHalfOfAnAnswer() {
        StoredOperation doubt = stored("pay", "in doubt", TASK, Examples.CALLER);
        StoredOperation success = Examples.after(doubt, "found applied", TASK);
        CallIdentity call = CallIdentity.of(doubt);
        task.answered(call, null, doubt, outcome(doubt));

        SideEffectCall asked = call(SideEffectCall.Naming.BY_ARGUMENTS, doubt);
        TaskSnapshot before = task.snapshot(asked, List.of(success));
        task.checked(success, outcome(success), true);

        assertThat(before.knowledgeOf(success))
                .isEqualTo(new TaskSnapshot.Knowledge(Effect.UNKNOWN, true, true, false));
        assertThat(task.snapshot(asked, List.of(success)).knowledgeOf(success))
                .isEqualTo(new TaskSnapshot.Knowledge(Effect.APPLIED, false, false, true));
    }

    private StoredOperation operation(String tool, String state, String knowledge) {
        boolean own = knowledge.equals("asked for it") || knowledge.equals("is running it");
        Caller caller =
                knowledge.equals("is another principal's") ? Examples.CALLER.withPrincipal("u-8") : Examples.CALLER;
        StoredOperation operation = stored(tool, state, own ? TASK : Examples.EARLIER_TASK, caller);
        age = knowledge.endsWith("a day later")
                ? Duration.ofDays(1)
                : knowledge.endsWith("by an hour") ? Duration.ofHours(1) : Duration.ZERO;
        replies.replyReceived();
        switch (knowledge) {
            case "knows nothing", "is running it", "is another principal's" -> {}
            case "asked for it" -> task.answered(CallIdentity.of(operation), null, operation, outcome(operation));
            case "opened with it" -> task.announced(operation, true);
            case "checked it", "checked it a day later" -> task.checked(operation, outcome(operation), true);
            case "has just confirmed it", "confirmed it earlier" -> {
                task.observed(stored(tool, "in doubt", Examples.EARLIER_TASK, caller));
                task.checked(operation, outcome(operation), true);
            }
            case "follows its report", "follows its report by an hour" -> operation = reported(operation);
            case "has not reconciled it" -> reconciled = false;
            case "is denied" -> denial = Failure.notApplied(FailureClass.DENIED);
            case "cannot write the ledger" -> access = RelatedOperations.Access.READ_ONLY;
            case "saw a success it cannot write" -> {
                StoredOperation success = stored(tool, "succeeded", TASK, caller);
                task.answered(CallIdentity.of(success), null, success, outcome(success));
                access = RelatedOperations.Access.READ_ONLY;
            }
            case "cannot read the ledger" -> access = RelatedOperations.Access.NONE;
            default -> throw new IllegalArgumentException(knowledge);
        }
        if (!knowledge.equals("has just confirmed it")) {
            replies.replyReceived();
        }
        return operation;
    }

    /** The rule that blocks the call, or else the kind of plan. Calls of {@code refund} all have one operation key. */
    private String plan(String call, StoredOperation operation) {
        String[] words = call.split(" ", -1);
        ToolEffect effect = TOOLS.get(words[0]);
        CallIdentity identity =
                CallIdentity.of(Examples.unrecorded(words[0], words[1], effect, keyOf(words[0]), Examples.CALLER));
        RelatedOperations related = access == RelatedOperations.Access.NONE
                ? RelatedOperations.UNREADABLE
                : new RelatedOperations(
                        List.of(operation),
                        Set.of(),
                        Map.of(operation.id(), subjectsOf(operation)),
                        null,
                        null,
                        access);
        SideEffectCall asked = new SideEffectCall(
                SideEffectCall.Naming.BY_ARGUMENTS,
                identity,
                subjects(words[0], words[1]),
                Examples.CALLER,
                effect,
                stored -> stored.intent().signature().equals("signature"),
                denial,
                false,
                reconciled);

        Plan plan = plan(asked, related);

        return plan instanceof Plan.Blocked blocked
                ? blocked.rule().name()
                : plan.getClass().getSimpleName();
    }

    private Plan plan(SideEffectCall call, RelatedOperations related) {
        return CallPlanner.plan(call, related, task.snapshot(call, related.all()), Examples.TIMINGS, Examples.at(age));
    }

    /** The call that made this operation. */
    private static SideEffectCall call(SideEffectCall.Naming naming, StoredOperation operation) {
        return new SideEffectCall(
                naming,
                CallIdentity.of(operation),
                Subjects.NONE,
                Examples.CALLER,
                TOOLS.get(operation.intent().tool()),
                any -> true,
                null,
                false,
                true);
    }

    private static StoredOperation stored(String tool, String state, String task, Caller caller) {
        return Examples.after(
                Examples.unrecorded(tool, "rent", TOOLS.get(tool), keyOf(tool), caller), STORIES.get(state), task);
    }

    /** Only {@code cancel}, {@code change} and {@code resize} have a subject, which is the wording of their call. */
    private static Subjects subjects(String tool, String wording) {
        return Subjects.of(TOOLS.get(tool).subjects(), "{\"order\":\"" + wording + "\"}");
    }

    private static Subjects subjectsOf(StoredOperation operation) {
        return subjects(operation.intent().tool(), "rent");
    }

    private static String keyOf(String tool) {
        return tool.equals("refund") ? "R1" : null;
    }

    private static StoredOperation reported(StoredOperation was) {
        return new StoredOperation(
                was.intent(),
                was.version(),
                was.revision(),
                false,
                was.status(),
                was.attempts(),
                was.consent(),
                was.decision(),
                was.payload(),
                was.reporting().reported(Examples.START),
                was.pendingWork(),
                was.reversal(),
                "");
    }

    private static Outcome outcome(StoredOperation operation) {
        Outcome.Status status = switch (operation.state()) {
            case SUCCEEDED -> Outcome.Status.SUCCEEDED;
            case FAILED -> Outcome.Status.FAILED;
            case AWAITING_APPROVAL -> Outcome.Status.AWAITING_APPROVAL;
            case ACCEPTED -> Outcome.Status.ACCEPTED;
            default -> Outcome.Status.OUTCOME_UNKNOWN;
        };
        return Outcome.builder(status, operation.effect())
                .failureClass(operation.status().failureClass())
                .operationId(operation.id())
                .build();
    }
}
