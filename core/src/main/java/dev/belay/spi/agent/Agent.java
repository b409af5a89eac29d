package dev.belay.spi.agent;

import dev.belay.Belay;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.ResultValidator;
import dev.belay.TaskReport;
import dev.belay.internal.Hashes;
import dev.belay.internal.wording.Questions;
import dev.belay.spi.ToolDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An assistant's tools, budget, checks and listeners, from which an adapter opens a {@link Turn} for each message of a
 * user. Thread-safe.
 */
public final class Agent {
    private static final int LONGEST_PLAIN_ID = 256;

    private final Belay belay;
    private final Map<String, Boolean> changesByTool = new HashMap<>();
    private final Set<String> registeredNames = new LinkedHashSet<>();
    private final Set<String> undoTools = new LinkedHashSet<>();
    private final List<ToolDefinition> tools;
    private final List<AnswerChecks.Check> checks;
    private final List<Consumer<TaskReport>> listeners;
    private final @Nullable Function<TaskReport, String> notice;
    private final @Nullable Budget budget;
    private final @Nullable String promptVersion;
    private final boolean readsConfirmations;
    private final boolean undoesOnFailure;

    private Agent(Builder builder, List<ToolDefinition> registered) {
        belay = builder.belay;
        checks = List.copyOf(builder.checks);
        listeners = List.copyOf(builder.listeners);
        notice = builder.notice;
        budget = builder.budget;
        promptVersion = builder.promptVersion;
        undoesOnFailure = builder.undoesOnFailure;
        // Any of Belay's tools, since a turn with another agent also comes between a question and a later yes.
        readsConfirmations =
                belay.tools().stream().anyMatch(tool -> tool.effect().confirm());
        for (ToolDefinition tool : registered) {
            registeredNames.add(tool.name());
            changesByTool.put(tool.name(), !tool.effect().isReadOnly());
            if (!tool.effect().undoes().isEmpty()) {
                undoTools.add(tool.name());
            }
        }
        List<ToolDefinition> controls = changesByTool.containsValue(true) ? belay.controlTools() : List.of();
        controls.forEach(tool -> changesByTool.put(tool.name(), true));
        tools = Stream.concat(registered.stream(), controls.stream()).toList();
    }

    /** Starts with Belay's own budget and the standard notice. */
    public static Builder builder(Belay belay) {
        return new Builder(Objects.requireNonNull(belay, "belay"));
    }

    /** The caller for a framework's id of a conversation, which may be of any length. */
    public static Caller conversation(String id) {
        return Caller.conversation(id.length() > LONGEST_PLAIN_ID ? Hashes.of(id) : id);
    }

    /** Makes any imitation of a note harmless. Belay does so in messages; an adapter must in descriptions of tools. */
    public static String defuse(String text) {
        return Notes.defuse(text);
    }

    /** What tells a model how to read notes. A turn sends it by itself. */
    public static String contract() {
        return Notes.CONTRACT;
    }

    /** Asks the user to confirm the report's actions that wait for them; empty if none does. A turn asks by itself. */
    public static String question(TaskReport report) {
        return Questions.about(
                report.entries().stream().filter(ChatConfirmation::isQuestion).toList(), report.caller());
    }

    /** What Belay's budgets take a tool's description to cost. */
    public static int estimateTokens(String description) {
        return description.length() / ModelBudget.BYTES_PER_TOKEN;
    }

    /** The tools to offer the model, in order. The control tools come last, if there is any side effect. */
    public List<ToolDefinition> tools() {
        return tools;
    }

    /** Whether any tool needs the user's confirmation. If none does, an adapter may leave out {@link Turn#userWrote}. */
    public boolean readsConfirmations() {
        return readsConfirmations;
    }

    /** The type of a check that applies to none of these answers, and so would never run. */
    public Optional<Class<?>> unusedCheck(Collection<? extends AnswerType> answers) {
        return checks.stream()
                .filter(check -> answers.stream().noneMatch(check::appliesTo))
                .findFirst()
                .map(AnswerChecks.Check::type);
    }

    /** Opens a turn, and captures this thread's context for its tools. */
    public <M> Turn<M> begin(Caller caller, Message.Format<M> format, AnswerType answer) {
        AgentTask task = belay.agentTask(caller, budget);
        task.restrictTo(registeredNames);
        task.promptVersion(promptVersion);
        TurnCalls calls = new TurnCalls(task, changesByTool, undoTools);
        return new Turn<>(
                task,
                format,
                answer,
                calls,
                new AnswerChecks(answer, checks, task),
                new ChatConfirmation(task, readsConfirmations),
                listeners,
                notice,
                undoesOnFailure);
    }

    /** Configures an {@link Agent}. Not thread-safe. */
    public static final class Builder {
        private final Belay belay;
        private final List<AnswerChecks.Check> checks = new ArrayList<>();
        private final List<Consumer<TaskReport>> listeners = new ArrayList<>();
        private @Nullable Function<TaskReport, String> notice;
        private @Nullable Budget budget;
        private @Nullable String promptVersion;
        private boolean undoesOnFailure;

        private Builder(Belay belay) {
            this.belay = belay;
        }

        /** Sets what each turn may spend. */
        public Builder budget(Budget budget) {
            this.budget = Objects.requireNonNull(budget, "budget");
            return this;
        }

        /** Names the version of the prompts, for spans. */
        public Builder promptVersion(String version) {
            promptVersion = Objects.requireNonNull(version, "version");
            return this;
        }

        /**
         * Has a turn {@linkplain dev.belay.Task#undo undo} its successes if it ends on a side effect that failed for good. The
         * default is not to.
         */
        public Builder undoOnFailure(boolean undoes) {
            undoesOnFailure = undoes;
            return this;
        }

        /** Adds a listener that gets each turn's report, once, before the turn's ending is returned. */
        public Builder onReport(Consumer<TaskReport> listener) {
            listeners.add(Objects.requireNonNull(listener, "listener"));
            return this;
        }

        /** Replaces the wording of the notice, but not of a question for a confirmation. If it throws, the standard wording is used. */
        public Builder notice(Function<TaskReport, String> wording) {
            notice = Objects.requireNonNull(wording, "wording");
            return this;
        }

        /** Adds a check of the answers of this type, and of such elements of a collection. */
        public <A> Builder answerValidator(Class<A> type, ResultValidator<? super A> validator) {
            Objects.requireNonNull(validator, "validator");
            checks.add(new AnswerChecks.Check(type, (answer, task) -> validator.validate(type.cast(answer))));
            return this;
        }

        /** Adds a check that each operation which an answer claims as done is confirmed for its caller. */
        public <A> Builder claimedOperations(
                Class<A> type, Function<? super A, ? extends @Nullable Collection<String>> operationIds) {
            Objects.requireNonNull(operationIds, "operationIds");
            checks.add(new AnswerChecks.Check(
                    type, (answer, task) -> AnswerChecks.confirm(operationIds.apply(type.cast(answer)), task, belay)));
            return this;
        }

        /** Builds an agent that may call these of {@link Belay#tools()}, and no others. */
        public Agent build(List<ToolDefinition> tools) {
            return new Agent(this, tools);
        }
    }
}
