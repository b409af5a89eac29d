package dev.belay.testkit;

import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.belay.Approver;
import dev.belay.BelayEvent;
import dev.belay.Effect;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Outcome.Status;
import dev.belay.Timing;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/**
 * Ready-made tests for one of your tools. Return them from a {@code @TestFactory}. Each gets a fresh {@link
 * BelayExtension} that grants every approval and asks the user to confirm nothing. One that does not apply to the tool
 * is skipped with the reason. Immutable.
 */
public final class ToolFixtures {
    private final String tool;
    private final String arguments;
    private final Function<BelayExtension, IntSupplier> setUp;

    /**
     * Points the fixtures at a tool.
     *
     * @param arguments JSON with which the tool succeeds
     * @param setUp registers the tool on the kit, and returns a count of the changes made at the service behind it.
     *     A request that leaves the service as it was is no change.
     */
    public ToolFixtures(String tool, String arguments, Function<BelayExtension, IntSupplier> setUp) {
        this.tool = tool;
        this.arguments = arguments;
        this.setUp = setUp;
    }

    /** The {@link #failures()}, the {@link #declarations()} and the {@link #lateCommit()}. */
    public Stream<DynamicTest> all() {
        return Stream.of(failures(), declarations(), Stream.of(lateCommit())).flatMap(tests -> tests);
    }

    /** A rate limit, a timeout after the commit, a denial and malformed arguments, each through a real assistant. */
    public Stream<DynamicTest> failures() {
        return Stream.of(
                test("waits out a rate limit", Trial::rateLimit),
                test("stops at once when a rate limit outlasts the deadline", Trial::longRateLimit),
                test("makes one change when the reply is lost", Trial::lostReply),
                test("does not retry a denial", Trial::denial),
                test("runs once malformed arguments are repaired", Trial::malformedArguments));
    }

    /** A well-formed result that your constraints or {@code ResultValidator} must refuse, and that is no outage. */
    public DynamicTest unsupportedResult(Object result) {
        return test("refuses an unsupported result", trial -> trial.unsupportedResult(result));
    }

    /**
     * Valid arguments that the tool refuses, such as an unknown order's. It catches a refusal that is missing from {@code
     * rejectOn}, and one that is thrown after a change.
     */
    public DynamicTest refusal(String refusedArguments) {
        return test("changes nothing when it refuses " + refusedArguments, trial -> trial.refusal(refusedArguments));
    }

    /**
     * That repeating an {@code @Idempotent} tool changes nothing more, and that the reconciler finds what it wrote.
     *
     * <p>A tool that returns {@code Pending} must give the same reference both times, and its reconciler need only not
     * deny the request.
     */
    public Stream<DynamicTest> declarations() {
        return Stream.of(
                test("makes one change when an attempt is sent twice", Trial::sentTwice),
                test("is found by its reconciler after it ran, and not before", Trial::reconciler));
    }

    /**
     * A request that lands after Belay has given up on it. It catches a reconciler that answers {@code neverApplied()}
     * too soon. Leave it out only if a request cannot outlive its call, as in a local transaction.
     */
    public DynamicTest lateCommit() {
        return test("makes one change when a request lands late", Trial::lateCommit);
    }

    /**
     * That the tool's {@code @Undoes} method makes one change, although its reply is lost and it is asked for again. The
     * count of changes must go up for an undo too.
     */
    public DynamicTest undo() {
        return test("is undone once when the undo's reply is lost", Trial::undo);
    }

    private DynamicTest test(String name, Consumer<Trial> check) {
        return DynamicTest.dynamicTest(tool + " " + name, () -> {
            try (BelayExtension kit = new BelayExtension()) {
                kit.configure(builder -> builder.approver(request -> Approver.Answer.approve("fixture"))
                        .decorateTools(each -> each.withEffect(each.effect().withoutConfirm())));
                check.accept(new Trial(kit, setUp.apply(kit)));
            }
        });
    }

    private final class Trial {
        private final BelayExtension kit;
        private final IntSupplier changes;
        private final int changesBefore;
        private final ToolDefinition definition;
        private final ToolEffect.Kind kind;

        Trial(BelayExtension kit, IntSupplier changes) {
            this.kit = kit;
            this.changes = changes;
            this.changesBefore = changes.getAsInt();
            this.definition = kit.saboteur().tool(tool);
            this.kind = definition.effect().kind();
            if (definition.effect().hidden()) {
                throw new IllegalArgumentException(
                        tool + " is no @Tool, so nothing can call it by name. Point the fixtures at "
                                + definition.effect().undoes() + ", and use undo().");
            }
        }

        void rateLimit() {
            assumeRefusalsAreProof();
            kit.inject(tool, Fault.throttle(Duration.ofSeconds(1)));
            modelSends(arguments);
            firstCall(success(), Optional.empty()).attempts(tool, 2).waitsOfAtLeast(Duration.ofSeconds(1));
            changedOnce();
        }

        void longRateLimit() {
            assumeRefusalsAreProof();
            kit.inject(tool, Fault.throttle(Duration.ofDays(30)));
            modelSends(arguments);
            firstCall(Status.TOOL_UNAVAILABLE, Optional.of(FailureClass.RATE_LIMITED))
                    .attempts(tool, 1)
                    .noWaits();
            changed(0);
        }

        void lostReply() {
            kit.inject(tool, Fault.timeoutAfterCommit());
            modelInsists();
            if (repeatsFreely()) {
                firstCall(success(), Optional.empty());
            } else {
                changedOnce();
                settledIfItCanBe();
            }
        }

        void lateCommit() {
            assumeFalse(repeatsFreely(), tool + " is safe to repeat");
            kit.inject(tool, Fault.lateCommit());
            Instant sent = kit.clock().instant();
            modelInsists();
            Duration finalAfter = definition.effect().finalAfter();
            assumeTrue(
                    finalAfter.isZero() || kit.clock().instant().isBefore(sent.plus(finalAfter)),
                    "The finalAfter of " + tool + " promises that no request lands this late");
            kit.commitLate();
            kit.recoverAfter(Timing.LEASE.byDefault());
            changedOnce();
            settledIfItCanBe();
        }

        void denial() {
            assumeRefusalsAreProof();
            kit.inject(tool, Fault.denial());
            modelInsists();
            firstCall(Status.FAILED, Optional.of(FailureClass.DENIED))
                    .attempts(tool, 1)
                    .noWaits();
            changed(0);
        }

        void malformedArguments() {
            modelSends("{\"unfinished\": ,,", arguments);
            firstCall(Status.FAILED, Optional.of(FailureClass.INVALID_INPUT))
                    .attempts(tool, 1)
                    .completions(tool, 1)
                    .noWaits();
            changedOnce();
        }

        void unsupportedResult(Object result) {
            kit.inject(tool, Fault.malformedResult(result));
            modelSends(arguments);
            Optional<FailureClass> found = kit.calls().get(0).failureClass();
            kit.expect()
                    .check(
                            found.equals(Optional.of(FailureClass.INVALID_OUTPUT))
                                    || found.equals(Optional.of(FailureClass.INSUFFICIENT_CONTEXT)),
                            "Nothing refused the result of " + tool + "; add a constraint or a ResultValidator")
                    .attempts(tool, 1)
                    .noWaits();
            changedOnce();
        }

        void refusal(String refusedArguments) {
            Outcome outcome = kit.call(tool, refusedArguments);
            kit.expect()
                    .attempts(tool, 1)
                    .check(
                            outcome.failureClass().equals(Optional.of(FailureClass.REJECTED))
                                    && outcome.effect() != Effect.UNKNOWN,
                            "The call of " + tool + " did not end as a refusal; name its exception in rejectOn");
            changed(0);
        }

        void sentTwice() {
            assumeTrue(kind == ToolEffect.Kind.KEYED || kind == ToolEffect.Kind.NATURAL, tool + " is not @Idempotent");
            List<Optional<String>> references = new CopyOnWriteArrayList<>();
            kit.inject(tool, new Fault("sent twice", delivery -> {
                delivery.make();
                references.add(delivery.reference());
                Object result = delivery.make();
                references.add(delivery.reference());
                return result;
            }));
            kit.call(tool, arguments);
            kit.expect().completions(tool, 2);
            changedOnce();
            // After a lost reply, the webhook names the first reference and Belay knows only the second.
            kit.expect().equal("the reference of the second Pending", references.get(0), references.get(1));
        }

        void reconciler() {
            assumeTrue(definition.reconciler().isPresent(), tool + " has no reconciler");
            assumeTrue(!definition.effect().transactional(), tool + " is reconciled by Belay itself");
            List<Effect> answers = new CopyOnWriteArrayList<>();
            kit.inject(tool, new Fault("reconciled before and after", delivery -> {
                answers.add(delivery.reconcile());
                Object result = delivery.make();
                answers.add(delivery.reconcile());
                return result;
            }));
            kit.call(tool, arguments);
            kit.expect()
                    .check(answers.size() == 2, "The tool or its reconciler threw")
                    .check(answers.get(0) != Effect.APPLIED, "The reconciler answered applied() before the tool ran");
            if (wasAccepted()) {
                kit.expect()
                        .check(
                                answers.get(1) != Effect.NOT_APPLIED,
                                "The reconciler answered neverApplied() for an accepted request");
            } else {
                kit.expect().equal("the reconciler's answer after the tool ran", Effect.APPLIED, answers.get(1));
            }
        }

        void undo() {
            Optional<ToolDefinition> undo = kit.saboteur().undoOf(tool);
            kit.expect().check(undo.isPresent(), tool + " has no @Undoes method");
            Outcome done = kit.call(tool, arguments);
            assumeFalse(wasAccepted(), tool + " cannot be undone until its webhook has come");
            kit.expect().operations(tool, OperationState.SUCCEEDED);
            String id = done.operationId().orElseThrow();

            kit.inject(undo.orElseThrow().name(), Fault.timeoutAfterCommit());
            kit.belay().operations().undo(id, "fixture");
            kit.recoverAfter(Timing.LEASE.byDefault());
            Outcome again = kit.belay().operations().undo(id, "fixture");

            kit.expect().check(again.effect() != Effect.NOT_APPLIED, "The undo was not made: " + again);
            changed(2);
        }

        /** Sends the call, and sends it again unless Belay would rightly run that as a call of its own. */
        private void modelInsists() {
            if (repeatsFreely() || (definition.effect().repeatable() && canSettle())) {
                modelSends(arguments);
            } else {
                modelSends(arguments, arguments);
            }
        }

        private void modelSends(String... calls) {
            for (String each : calls) {
                kit.model().calls(tool, each);
            }
            kit.model().says("That is all.");
            kit.chat("Go ahead.");
        }

        private Expectations firstCall(Status status, Optional<FailureClass> failureClass) {
            BelayEvent.Called call = kit.calls().get(0);
            return kit.expect()
                    .equal("the first call's status", status, call.status())
                    .equal("the first call's failure", failureClass, call.failureClass());
        }

        /** A tool that returns {@code Pending} gets no further without its webhook. */
        private Status success() {
            return wasAccepted() ? Status.ACCEPTED : Status.SUCCEEDED;
        }

        private boolean wasAccepted() {
            return kit.saboteur().deliveries(tool).stream()
                    .anyMatch(delivery -> delivery.reference().isPresent());
        }

        private void settledIfItCanBe() {
            if (wasAccepted()) {
                // Whether it is accepted, in doubt or found to be done, it must not be written off.
                List<Operation> operations = kit.belay()
                        .operations()
                        .list(OperationQuery.all().withTool(tool))
                        .items();
                kit.expect()
                        .check(
                                operations.size() == 1 && operations.get(0).effect() != Effect.NOT_APPLIED,
                                "Expected one operation that may have been applied, but found " + operations);
                return;
            }
            kit.expect().operations(tool, canSettle() ? OperationState.SUCCEEDED : OperationState.NEEDS_REVIEW);
        }

        private boolean canSettle() {
            return kind == ToolEffect.Kind.KEYED || definition.reconciler().isPresent();
        }

        private void changedOnce() {
            changed(kind == ToolEffect.Kind.READ_ONLY ? 0 : 1);
            if (!repeatsFreely()) {
                kit.expect().oneKey(tool);
            }
        }

        private void changed(int count) {
            kit.expect().equal("changes at the service", count, changes.getAsInt() - changesBefore);
        }

        private boolean repeatsFreely() {
            return kind == ToolEffect.Kind.READ_ONLY || kind == ToolEffect.Kind.NATURAL;
        }

        private void assumeRefusalsAreProof() {
            assumeFalse(definition.effect().transactional(), tool + " is transactional, so no service refuses it");
            assumeTrue(
                    kind == ToolEffect.Kind.READ_ONLY || definition.effect().singleChange(),
                    tool + " is not singleChange, so a refusal leaves it in doubt");
        }
    }
}
