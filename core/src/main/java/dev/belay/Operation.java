package dev.belay;

import dev.belay.internal.Reference;
import dev.belay.internal.WrittenAsFields;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One logical side effect, as the ledger had it when it was read. Immutable. */
@WrittenAsFields
public final class Operation {

    private final String id;
    private final String tool;
    private final Caller caller;
    private final OperationState state;
    private final Optional<String> arguments;
    private final Optional<String> output;
    private final Optional<String> message;
    private final Optional<String> key;
    private final String owner;
    private final Optional<FailureClass> failureClass;
    private final int attempts;
    private final boolean attemptRunning;
    private final Optional<Instant> notBefore;
    private final Optional<String> approvedBy;
    private final boolean workerRequested;
    private final boolean reconcilable;
    private final Optional<String> retryRefusal;
    private final boolean reported;
    private final Optional<String> repeatOf;
    private final Optional<String> traceId;
    private final Instant createdAt;
    private final Instant since;
    private final Optional<Instant> expiresAt;
    private final int revision;
    private final String label;
    private final String notice;
    private final Optional<String> undoes;
    private final Optional<String> undoneBy;
    private final boolean undoable;
    private final boolean awaitsConfirmation;
    private final List<String> approvals;
    private final int approvalsNeeded;
    private final Optional<String> replacedBy;

    private Operation(Builder builder) {
        id = builder.id;
        tool = builder.tool;
        caller = builder.caller;
        state = builder.state;
        arguments = Optional.ofNullable(builder.arguments);
        output = Optional.ofNullable(builder.output);
        message = Optional.ofNullable(builder.message);
        key = Optional.ofNullable(builder.key);
        owner = builder.owner;
        failureClass = Optional.ofNullable(builder.failureClass);
        attempts = builder.attempts;
        attemptRunning = builder.attemptRunning;
        notBefore = Optional.ofNullable(builder.notBefore);
        approvedBy = Optional.ofNullable(builder.approvedBy);
        workerRequested = builder.workerRequested;
        reconcilable = builder.reconcilable;
        retryRefusal = Optional.ofNullable(builder.retryRefusal);
        reported = builder.reported;
        repeatOf = Optional.ofNullable(builder.repeatOf);
        traceId = Optional.ofNullable(builder.traceId);
        createdAt = builder.createdAt;
        since = builder.since;
        expiresAt = Optional.ofNullable(builder.expiresAt);
        revision = builder.revision;
        label = builder.label;
        awaitsConfirmation = builder.awaitsConfirmation;
        approvals = builder.approvals;
        approvalsNeeded = builder.approvalsNeeded;
        replacedBy = Optional.ofNullable(builder.replacedBy);
        notice = builder.notice;
        undoes = Optional.ofNullable(builder.undoes);
        undoneBy = Optional.ofNullable(builder.undoneBy);
        undoable = builder.undoable;
    }

    /** Starts an operation, such as one for a test. */
    public static Builder builder(String id, String tool, Caller caller, OperationState state) {
        return new Builder(id, tool, caller, state);
    }

    /** Its id, which is also its idempotency key. */
    public String id() {
        return id;
    }

    /** The tool's name. */
    public String tool() {
        return tool;
    }

    /** Who asked for it. */
    public Caller caller() {
        return caller;
    }

    /** Where it stands. */
    public OperationState state() {
        return state;
    }

    /**
     * JSON with {@code @Sensitive} values masked; empty if this process cannot decrypt it. A model wrote it, so treat
     * it as untrusted.
     */
    public Optional<String> arguments() {
        return arguments;
    }

    /** The result as JSON, with {@code @Sensitive} values masked. */
    public Optional<String> output() {
        return output;
    }

    /** The tool's rejection, what was wrong with its result or, while it is accepted, the service's reference. */
    public Optional<String> message() {
        return message;
    }

    /** The values of its {@code @OperationKey}. */
    public Optional<String> key() {
        return key;
    }

    /** Who answers for it when it is stuck. */
    public String owner() {
        return owner;
    }

    /** The latest failure's class. */
    public Optional<FailureClass> failureClass() {
        return failureClass;
    }

    /** How often it has been attempted. */
    public int attempts() {
        return attempts;
    }

    /** Whether an attempt's thread is still alive, and so may yet apply it. */
    public boolean attemptRunning() {
        return attemptRunning;
    }

    /** The end of a wait that the service has asked for, if that is still ahead. */
    public Optional<Instant> notBefore() {
        return notBefore;
    }

    /** Who gave the latest approval. */
    public Optional<String> approvedBy() {
        return approvedBy;
    }

    /** Whether an approval, retry or reconciliation is waiting for a worker that has the tool. */
    public boolean workerRequested() {
        return workerRequested;
    }

    /** Whether its tool has a reconciler. */
    public boolean reconcilable() {
        return reconcilable;
    }

    /**
     * Why {@link Operations#retry} cannot be safe; empty if it can. It may still be refused because another operation may
     * have done the same.
     */
    public Optional<String> retryRefusal() {
        return retryRefusal;
    }

    /** Whether its conversation has been told how it ended. */
    public boolean reported() {
        return reported;
    }

    /** The operation that it deliberately repeats. */
    public Optional<String> repeatOf() {
        return repeatOf;
    }

    /** The trace that it was recorded in. */
    public Optional<String> traceId() {
        return traceId;
    }

    /** When it was recorded. */
    public Instant createdAt() {
        return createdAt;
    }

    /** When it entered its state. */
    public Instant since() {
        return since;
    }

    /** When it fails or goes to review if nothing happens. */
    public Optional<Instant> expiresAt() {
        return expiresAt;
    }

    /** The length of its history; see {@link Operations#ifUnchanged}. */
    public int revision() {
        return revision;
    }

    /** The action in the user's words and language, as one line of text. Its values are the model's, so untrusted. */
    public String label() {
        return label;
    }

    /** Where it stands, as a sentence that is ready to send to its caller in their language. */
    public String notice() {
        return notice;
    }

    /** Whether the user who asked has yet to say yes or no to it. Until they have, nobody else is asked. */
    public boolean awaitsConfirmation() {
        return awaitsConfirmation;
    }

    /** Who has approved its present request so far. */
    public List<String> approvals() {
        return approvals;
    }

    /** How many different people must approve it; zero if it needs no approval. */
    public int approvalsNeeded() {
        return approvalsNeeded;
    }

    /** The operation that took its place, after an edit or a newer request. */
    public Optional<String> replacedBy() {
        return replacedBy;
    }

    /** If it is an undo, the operation that it reverses. */
    public Optional<String> undoes() {
        return undoes;
    }

    /** The undo that has reversed it, or that is trying to. */
    public Optional<String> undoneBy() {
        return undoneBy;
    }

    /** Whether it has succeeded, this process has its tool's undo, and none has been asked for. */
    public boolean undoable() {
        return undoable;
    }

    /** A code that is short enough to read out, such as {@code K7Q2-9XMD}. {@link OperationQuery#search()} finds it. */
    public String reference() {
        return Reference.of(id);
    }

    /** What its state says has happened in the world. */
    public Effect effect() {
        return state.effect();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Operation that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    /** Leaves out the values, so that an operation is safe to log. */
    @Override
    public String toString() {
        return "Operation[" + id + ", " + tool + ", " + state + "]";
    }

    private List<Object> values() {
        return List.of(
                id,
                tool,
                caller,
                state,
                arguments,
                output,
                message,
                key,
                owner,
                failureClass,
                attempts,
                attemptRunning,
                notBefore,
                approvedBy,
                workerRequested,
                reconcilable,
                retryRefusal,
                reported,
                repeatOf,
                traceId,
                createdAt,
                since,
                expiresAt,
                revision,
                label,
                notice,
                undoes,
                undoneBy,
                undoable,
                awaitsConfirmation,
                approvals,
                approvalsNeeded,
                replacedBy);
    }

    /** Builds an operation. What is not set is empty, false, zero or the epoch. Null clears a value. Not thread-safe. */
    public static final class Builder {
        private final String id;
        private final String tool;
        private final Caller caller;
        private final OperationState state;
        private @Nullable String arguments;
        private @Nullable String output;
        private @Nullable String message;
        private @Nullable String key;
        private String owner = "";
        private @Nullable FailureClass failureClass;
        private int attempts;
        private boolean attemptRunning;
        private @Nullable Instant notBefore;
        private @Nullable String approvedBy;
        private boolean workerRequested;
        private boolean reconcilable;
        private @Nullable String retryRefusal;
        private boolean reported;
        private @Nullable String repeatOf;
        private @Nullable String traceId;
        private Instant createdAt = Instant.EPOCH;
        private Instant since = Instant.EPOCH;
        private @Nullable Instant expiresAt;
        private int revision;
        private String label;
        private String notice = "";
        private @Nullable String undoes;
        private @Nullable String undoneBy;
        private boolean undoable;
        private boolean awaitsConfirmation;
        private List<String> approvals = List.of();
        private int approvalsNeeded;
        private @Nullable String replacedBy;

        private Builder(String id, String tool, Caller caller, OperationState state) {
            this.id = id;
            this.tool = tool;
            this.caller = caller;
            this.state = state;
            label = tool;
        }

        public Builder arguments(@Nullable String arguments) {
            this.arguments = arguments;
            return this;
        }

        public Builder output(@Nullable String output) {
            this.output = output;
            return this;
        }

        public Builder message(@Nullable String message) {
            this.message = message;
            return this;
        }

        public Builder key(@Nullable String key) {
            this.key = key;
            return this;
        }

        public Builder owner(String owner) {
            this.owner = owner;
            return this;
        }

        public Builder failureClass(@Nullable FailureClass failureClass) {
            this.failureClass = failureClass;
            return this;
        }

        public Builder attempts(int attempts) {
            this.attempts = attempts;
            return this;
        }

        public Builder attemptRunning(boolean attemptRunning) {
            this.attemptRunning = attemptRunning;
            return this;
        }

        public Builder notBefore(@Nullable Instant notBefore) {
            this.notBefore = notBefore;
            return this;
        }

        public Builder approvedBy(@Nullable String approvedBy) {
            this.approvedBy = approvedBy;
            return this;
        }

        public Builder workerRequested(boolean workerRequested) {
            this.workerRequested = workerRequested;
            return this;
        }

        public Builder reconcilable(boolean reconcilable) {
            this.reconcilable = reconcilable;
            return this;
        }

        public Builder retryRefusal(@Nullable String retryRefusal) {
            this.retryRefusal = retryRefusal;
            return this;
        }

        public Builder reported(boolean reported) {
            this.reported = reported;
            return this;
        }

        public Builder repeatOf(@Nullable String repeatOf) {
            this.repeatOf = repeatOf;
            return this;
        }

        public Builder traceId(@Nullable String traceId) {
            this.traceId = traceId;
            return this;
        }

        public Builder createdAt(Instant createdAt) {
            this.createdAt = createdAt;
            return this;
        }

        public Builder since(Instant since) {
            this.since = since;
            return this;
        }

        public Builder expiresAt(@Nullable Instant expiresAt) {
            this.expiresAt = expiresAt;
            return this;
        }

        public Builder revision(int revision) {
            this.revision = revision;
            return this;
        }

        public Builder label(String label) {
            this.label = label;
            return this;
        }

        public Builder awaitsConfirmation(boolean awaitsConfirmation) {
            this.awaitsConfirmation = awaitsConfirmation;
            return this;
        }

        public Builder approvals(List<String> approvals) {
            this.approvals = List.copyOf(approvals);
            return this;
        }

        public Builder approvalsNeeded(int approvalsNeeded) {
            this.approvalsNeeded = approvalsNeeded;
            return this;
        }

        public Builder replacedBy(@Nullable String replacedBy) {
            this.replacedBy = replacedBy;
            return this;
        }

        public Builder notice(String notice) {
            this.notice = notice;
            return this;
        }

        public Builder undoes(@Nullable String undoes) {
            this.undoes = undoes;
            return this;
        }

        public Builder undoneBy(@Nullable String undoneBy) {
            this.undoneBy = undoneBy;
            return this;
        }

        public Builder undoable(boolean undoable) {
            this.undoable = undoable;
            return this;
        }

        public Operation build() {
            return new Operation(this);
        }
    }
}
