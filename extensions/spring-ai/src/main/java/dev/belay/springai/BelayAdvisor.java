package dev.belay.springai;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.spi.agent.Agent;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.ToolCallingAdvisor;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.MemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.ToolAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;

/**
 * Takes the place of Spring AI's tool loop, so that each call of a {@code ChatClient} is one of Belay's tasks. A request that
 * offers a tool which is not registered with Belay is refused. Thread-safe.
 *
 * <p>A request with no tools, no conversation id and no {@link #CALLER} goes to the model untouched. A tool that a
 * later advisor adds is refused too, and what such an advisor adds cannot pose as a note or hide the user's yes. The
 * model's dependency is named after its options, as in {@code open_ai/gpt-5}.
 *
 * <p>Spring AI's memory keeps no tool messages, so each turn opens with a note on the operations that are open, or of
 * which the user has not been told. A cancelled stream tells the user nothing. Nor does an entity, because Spring AI
 * converts it after Belay has finished, and that can fail. A stream's last chunk has the usage of all rounds.
 */
public final class BelayAdvisor implements CallAdvisor, StreamAdvisor, ToolAdvisor {
    /** The advisor parameter that takes a {@link Caller}. Without it, the caller is the chat memory's conversation. */
    public static final String CALLER = "belay.caller";

    private final Supplier<Toolset> tools;

    /** Belay is looked up on first use, because one of its tools may itself need a {@code ChatClient}. */
    BelayAdvisor(Supplier<Belay> belay, Consumer<Agent.Builder> settings) {
        tools = SingletonSupplier.of(() -> new Toolset(belay.get(), settings))::obtain;
    }

    /** An advisor with Belay's own budget and the standard notice. */
    public static BelayAdvisor of(Belay belay) {
        return of(belay, unchanged -> {});
    }

    /** An advisor with a budget, a notice, report listeners or checks of its own. */
    public static BelayAdvisor of(Belay belay, Consumer<Agent.Builder> settings) {
        Objects.requireNonNull(belay, "belay");
        return new BelayAdvisor(() -> belay, Objects.requireNonNull(settings, "settings"));
    }

    /**
     * This advisor, and one that comes first and keeps a streamed request from another agent's tool from counting as the user's
     * yes. Pass both to {@code defaultAdvisors}.
     *
     * <p>A client that is called from a tool is recognised by the thread that calls or subscribes. The starter adds
     * both advisors.
     */
    public List<Advisor> withSenderCheck() {
        return List.of(new SenderCheck(), this);
    }

    /** All of Belay's tools, those of a {@code ToolSet} included, to pass to {@code tools(...)}. Only this advisor can run them. */
    public List<ToolCallback> toolCallbacks() {
        return tools.get().all();
    }

    @Override
    public String getName() {
        return "Belay";
    }

    /** That of the loop which it replaces: after the memory advisor, and before all others. */
    @Override
    public int getOrder() {
        return ToolCallingAdvisor.DEFAULT_ORDER;
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        if (hasNothingToGuard(request)) {
            return chain.nextCall(request);
        }
        checkOrder(chain.getCallAdvisors());
        return new ToolLoop(tools.get(), request, callerOf(request)).call((BaseAdvisorChain) chain.copy(this));
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        if (hasNothingToGuard(request)) {
            return chain.nextStream(request);
        }
        checkOrder(chain.getStreamAdvisors());
        // Found once, so that a second subscription stays in the conversation even if that has no name.
        Caller caller = callerOf(request);
        return Flux.defer(() -> new ToolLoop(tools.get(), request, caller).stream((BaseAdvisorChain) chain.copy(this)));
    }

    /** Such as a request that classifies a text or rewrites a query. */
    private static boolean hasNothingToGuard(ChatClientRequest request) {
        return Toolset.callbacksOf(request).isEmpty()
                && !request.context().containsKey(CALLER)
                && !request.context().containsKey(ChatMemory.CONVERSATION_ID);
    }

    private void checkOrder(List<? extends Advisor> advisors) {
        for (Advisor advisor : advisors.subList(advisors.indexOf(this), advisors.size())) {
            if (advisor instanceof MemoryAdvisor) {
                throw new IllegalStateException(
                        advisor.getName() + " comes after Belay's advisor, so it would store each round"
                                + " again, and never the notice. Leave it its default order.");
            }
        }
    }

    private static Caller callerOf(ChatClientRequest request) {
        Object given = request.context().get(CALLER);
        if (given instanceof Caller caller) {
            return caller;
        }
        if (given != null) {
            throw new IllegalArgumentException("The advisor parameter " + CALLER + " must be a Caller, but is a "
                    + given.getClass().getName());
        }
        Object id = request.context().get(ChatMemory.CONVERSATION_ID);
        return id == null ? Caller.unnamed() : Agent.conversation(id.toString());
    }
}
