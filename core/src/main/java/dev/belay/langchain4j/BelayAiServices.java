package dev.belay.langchain4j;

import dev.belay.Belay;
import dev.belay.Budget;
import dev.belay.Caller;
import dev.belay.ResultValidator;
import dev.belay.Task;
import dev.belay.TaskReport;
import dev.belay.langchain4j.internal.Classes;
import dev.belay.langchain4j.internal.Releases;
import dev.belay.langchain4j.internal.Toolbox;
import dev.belay.spi.ToolSet;
import dev.belay.spi.agent.Agent;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.rag.RetrievalAugmentor;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.IllegalConfigurationException;
import dev.langchain4j.service.MemoryId;
import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds a LangChain4j AI service whose tool calls and model requests all go through Belay. Each invocation of the
 * service is one {@link Task}.
 *
 * <pre>{@code
 * Assistant assistant = BelayAiServices.builder(Assistant.class, belay).chatModel(model).chatMemory(memory).build();
 * }</pre>
 *
 * <p>The service gets every registered tool, unless {@link #tools(Object...)} names some. Belay's options mix freely
 * with the common ones of {@link AiServices}; set them before any of the others, which return the base type.
 *
 * <p>The builder is not thread-safe, and builds one service. The service is thread-safe.
 *
 * <h2>Streams and futures</h2>
 *
 * <p>In a {@code TokenStream} the notice is the last partial response, and in a {@code Flow.Publisher} it is the last
 * text item. It also ends the final response or event. A type that LangChain4j makes through an adapter, such as
 * {@code Flux}, is guarded like the stream or future inside it. A stream starts once, so to retry, call the method
 * again.
 *
 * <p>To cancel the task, interrupt the thread, cancel or complete the future (as {@code orTimeout} does), cancel the
 * subscription, or call {@code StreamingHandle.cancel()} from a {@code TokenStream}'s handler that takes a context.
 *
 * <h2>When a success counts as reported</h2>
 *
 * <p>A success is reported once an answer that tells the user something is about to be handed to the application. The
 * normal return of a {@code void} method counts. So does an {@code IMMEDIATE} tool's result, if the application gets it
 * as the return value, in a {@code Result}, through {@code onToolExecuted} or as a publisher's event. These do not
 * count:
 *
 * <ul>
 *   <li>Text with no letter, digit or symbol, leaving out thinking and {@code <think>} blocks.
 *   <li>Text that a guardrail emptied, or put in place of an empty reply.
 *   <li>A stream whose last reply sent no text to its listener for pieces, or that has no listener for text.
 *   <li>A structured answer with no value in it, such as an empty list. It is returned as it is, but null is
 *       {@code INVALID_OUTPUT}.
 *   <li>An answer that is withheld with a {@link TaskFailedException}.
 * </ul>
 *
 * <h2>Broken replies and memories</h2>
 *
 * <ul>
 *   <li>An invented tool name or broken arguments get {@code INVALID_INPUT}. So does the last call of a reply that the
 *       provider cut off, which does not run. Arguments that are not a JSON object are sent back to the provider as
 *       {@code {}}, and a name with {@code _} for each character that providers reject.
 *   <li>A call in memory with no result gets one which says that it may or may not have run.
 *   <li>Providers refuse a blank message, so an empty answer in memory is sent as {@code (no answer)}, and a read that
 *       returns nothing as {@code null} or {@code ""}.
 *   <li>If a memory's window has evicted a call, its results are left out too. The current question and calls are put
 *       back.
 * </ul>
 *
 * <p>Belay answers every call itself, so {@code hallucinatedToolNameStrategy} and the tool error handlers do not apply
 * to its tools.
 *
 * @param <T> the service's interface
 */
public final class BelayAiServices<T> extends AiServices<T> {
    /** The key under which an invocation's {@link InvocationParameters} can hold its {@link Caller}. */
    public static final String CALLER = Callers.PARAMETER;

    private final Belay belay;
    private final GuardedTools tools = new GuardedTools();
    private final Agent.Builder agent;
    private @Nullable Function<Object, Caller> callers;
    private @Nullable NotePlacement placement;
    private @Nullable String modelDependency;
    private boolean built;

    private BelayAiServices(Class<T> service, Belay belay) {
        super(AiServiceContext.create(service));
        this.belay = belay;
        this.agent = Agent.builder(belay);
        context.toolService = tools;
    }

    /** Starts a service that implements this interface. */
    public static <T> BelayAiServices<T> builder(Class<T> service, Belay belay) {
        if (Classes.hasQuarkus()) {
            throw new IllegalConfigurationException(
                    "Quarkus LangChain4j is not supported: it runs tools in a loop of its"
                            + " own, which Belay cannot guard. Use plain LangChain4j, or call the tools through Belay.run.");
        }
        Releases.requireSupported();
        return new BelayAiServices<>(
                Objects.requireNonNull(service, "service"), Objects.requireNonNull(belay, "belay"));
    }

    /**
     * Says on whose behalf each invocation runs. It is asked on the invoking thread, unless the invocation has a {@link
     * Caller} as an argument or under {@link #CALLER}. By default the chat memory's id is the conversation.
     *
     * <p>Null from the supplier is an error. A memory id gives no tenant or principal, and names nothing if it is
     * {@code "default"} or has no {@code toString} of its own. A memory with no usable id gets a random one, which
     * travels in its messages, so clearing the memory starts a new conversation. Finding and keeping that id costs two
     * blocking reads of the memory.
     */
    public BelayAiServices<T> caller(Supplier<Caller> caller) {
        Objects.requireNonNull(caller, "caller");
        return caller(memoryId -> caller.get());
    }

    /** As {@link #caller(Supplier)}, given the {@link MemoryId} argument, or {@code "default"} if there is none. */
    public BelayAiServices<T> caller(Function<Object, Caller> callerOfMemoryId) {
        this.callers = Objects.requireNonNull(callerOfMemoryId, "caller");
        return this;
    }

    /** Sets what each invocation may spend, in place of Belay's own budget. */
    public BelayAiServices<T> budget(Budget budget) {
        agent.budget(budget);
        return this;
    }

    /** Sets where notes go in a request. The default depends on the model's provider. */
    public BelayAiServices<T> notePlacement(NotePlacement placement) {
        this.placement = Objects.requireNonNull(placement, "placement");
        return this;
    }

    /**
     * Names the model as a dependency, for its breaker, limits and classifiers. The default is the provider and the
     * model's name, such as {@code open_ai/gpt-5}.
     */
    public BelayAiServices<T> modelDependency(String name) {
        this.modelDependency = Objects.requireNonNull(name, "name");
        return this;
    }

    /** Names the version of this service's prompts, for its spans. By default there is none. */
    public BelayAiServices<T> promptVersion(String version) {
        agent.promptVersion(version);
        return this;
    }

    /**
     * Adds a listener that gets each invocation's report, once, before the application gets the answer or the failure.
     * After a cancellation it is called on one of Belay's threads. An exception from it is logged.
     *
     * <p>With no listener and no check of its answer, a method that does not return text throws {@link
     * TaskFailedException} when a side effect was not carried out.
     *
     * <p>That covers one which was refused and not corrected, blocked or unavailable, or which awaits approval or is in
     * doubt. It does not cover one that is done, even if earlier or confirmed late, or an earlier turn's that this turn
     * withdrew. An earlier turn's that this turn checked and found not done counts only if the turn took no other
     * action.
     */
    public BelayAiServices<T> onReport(Consumer<TaskReport> listener) {
        agent.onReport(listener);
        return this;
    }

    /**
     * Replaces the wording of the notice that ends a text answer when a side effect was not fulfilled, or was confirmed
     * too late for the model to hear, or the task stopped early, or the answer is empty. An empty string adds none.
     * If it throws, the standard wording is used.
     */
    public BelayAiServices<T> notice(Function<TaskReport, String> wording) {
        agent.notice(wording);
        return this;
    }

    /**
     * Adds a check of the final answers of this type, and of such elements of a collection. An invalid answer is sent
     * back with the reason, as often as {@link Budget#repairs()} allows. A check of {@code String} holds a stream's text
     * back until it has passed.
     */
    public <A> BelayAiServices<T> answerValidator(Class<A> type, ResultValidator<? super A> validator) {
        agent.answerValidator(type, validator);
        return this;
    }

    /**
     * Adds a check of structured answers against the ledger. An answer is invalid if it names, as done, an operation
     * that is not confirmed for this caller.
     *
     * @param operationIds reads the ids that an answer claims as done; null stands for none
     */
    public <A> BelayAiServices<T> claimedOperations(
            Class<A> type, Function<? super A, ? extends @Nullable Collection<String>> operationIds) {
        agent.claimedOperations(type, operationIds);
        return this;
    }

    /**
     * Builds the service. If a method has {@code langchain4j-agentic}'s {@code @Agent}, it can be a sub-agent of a system
     * that you {@link #wrap}.
     *
     * @throws IllegalConfigurationException if a tool would run unguarded, or LangChain4j refuses the configuration
     */
    @Override
    public T build() {
        requireUnused();
        performBasicValidation();
        Agent configured = agent.undoOnFailure(tools.compensates()).build(tools.choose(belay.tools()));
        Toolbox toolbox = new Toolbox(configured.tools(), belay.controlTools());
        tools.offer(toolbox);
        ServiceSettings settings = new ServiceSettings(
                configured, toolbox, callers, placement, modelDependency, context.chatRequestTransformer);
        built = true;
        return GuardedService.create(context, settings);
    }

    /**
     * In place of {@link #build}, makes each invocation of a {@code langchain4j-agentic} system one turn of a conversation.
     * The guarded services in it share its caller, its answer ends with the notice for them all, and only its own user
     * message can confirm. Of this builder's options, {@code caller}, {@code onReport} and {@code notice} apply.
     *
     * <ul>
     *   <li>Each agent has a task and a budget of its own, on any thread. Its name, description and output key come
     *       from its {@code @Agent}. Belay does not read its declarative suppliers, such as {@code @ToolsSupplier}.
     *   <li>The notice names the successes too, unless the answer holds the words of the agent that made them.
     *   <li>Successes count as reported only when the system answers. Until then, a later agent must check one before a
     *       call that could repeat it. If a later agent fails, the system throws {@link TaskFailedException}.
     *   <li>An {@code UntypedAgent} has no user message, so confirm through {@link Belay#confirmations}.
     *   <li>A suspended system has no answer, so only {@code onReport} hears what it did. After
     *       {@code ResultWithAgenticScope.completePendingResponse}, each agent adds its own notice. Invoke the wrapped
     *       system again to get one at the end.
     *   <li>A guarded agent throws in a system that is not wrapped. {@code summarizedContext} and
     *       {@code compensateOnError} throw too.
     * </ul>
     *
     * @param system what a builder of {@code AgenticServices} made, such as a sequence or a supervisor
     * @throws IllegalConfigurationException if it is no such system, or if it streams its answer
     */
    public T wrap(T system) {
        requireUnused();
        if (!Classes.HAS_AGENTIC) {
            throw new IllegalConfigurationException("wrap needs the dependency dev.langchain4j:langchain4j-agentic");
        }
        if (tools.compensates()) {
            throw new IllegalConfigurationException(
                    "Belay does not undo across agents. Give compensateOnToolErrors to each agent instead.");
        }
        built = true;
        return GuardedSystem.create(system, context, agent.build(tools.choose(belay.tools())), callers);
    }

    private void requireUnused() {
        if (built) {
            throw new IllegalStateException("This builder has built its service; start another builder for a second");
        }
    }

    /** Offers only the tools of these objects or {@link ToolSet}s, each of which must be registered with Belay. */
    @Override
    public BelayAiServices<T> tools(Object... registered) {
        return chain(super.tools(registered));
    }

    /** As {@link #tools(Object...)}. */
    @Override
    public BelayAiServices<T> tools(Collection<Object> registered) {
        return chain(super.tools(registered));
    }

    /**
     * Undoes an invocation's successes through their {@code @Undoes} methods, last first, if its last side effect was
     * denied, or was refused and not corrected. Belay decides once the model has answered or the turn has stopped.
     * Blocked calls and the model's own undos do not count as the last.
     *
     * <p>Nothing is undone if the last side effect had invalid arguments, was withdrawn or declined by the user, is in
     * doubt, awaits approval, has been accepted, or found its service unavailable. Nor is it if that one succeeded
     * after another had failed, since it may be another way to the same end. A failed read and a cancellation undo
     * nothing either.
     */
    @Override
    public BelayAiServices<T> compensateOnToolErrors(boolean compensates) {
        return chain(super.compensateOnToolErrors(compensates));
    }

    @Override
    public BelayAiServices<T> chatModel(ChatModel model) {
        return chain(super.chatModel(model));
    }

    @Override
    public BelayAiServices<T> streamingChatModel(StreamingChatModel model) {
        return chain(super.streamingChatModel(model));
    }

    @Override
    public BelayAiServices<T> chatMemory(ChatMemory memory) {
        return chain(super.chatMemory(memory));
    }

    @Override
    public BelayAiServices<T> chatMemoryProvider(ChatMemoryProvider provider) {
        return chain(super.chatMemoryProvider(provider));
    }

    @Override
    public BelayAiServices<T> systemMessage(String message) {
        return chain(super.systemMessage(message));
    }

    @Override
    public BelayAiServices<T> systemMessageProvider(Function<Object, String> provider) {
        return chain(super.systemMessageProvider(provider));
    }

    @Override
    public BelayAiServices<T> contentRetriever(ContentRetriever retriever) {
        return chain(super.contentRetriever(retriever));
    }

    @Override
    public BelayAiServices<T> retrievalAugmentor(RetrievalAugmentor augmentor) {
        return chain(super.retrievalAugmentor(augmentor));
    }

    @Override
    public BelayAiServices<T> executeToolsConcurrently() {
        return chain(super.executeToolsConcurrently());
    }

    @Override
    public BelayAiServices<T> executeToolsConcurrently(Executor executor) {
        return chain(super.executeToolsConcurrently(executor));
    }

    private BelayAiServices<T> chain(AiServices<T> self) {
        return (BelayAiServices<T>) self;
    }
}
