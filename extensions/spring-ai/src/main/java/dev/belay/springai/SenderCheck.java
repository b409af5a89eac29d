package dev.belay.springai;

import java.util.List;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.core.Ordered;
import reactor.core.publisher.Flux;

/**
 * Tells a request that another agent sent from a user's, by the thread's stack. A stream has to be checked before any other
 * advisor, since the memory advisor moves it to another thread.
 */
final class SenderCheck implements StreamAdvisor {
    private static final String FROM_AN_AGENT = "belay.from-an-agent";

    /** Code in these packages calls a {@code ChatClient} for a model, or with a text that it has made. */
    private static final List<String> AGENT_PACKAGES =
            List.of("org.springframework.ai.tool.", "org.springframework.ai.rag.", "io.modelcontextprotocol.server.");

    static boolean comesFromAnAgent(ChatClientRequest request) {
        return request.context().containsKey(FROM_AN_AGENT)
                || StackWalker.getInstance()
                        .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                                .anyMatch(name -> AGENT_PACKAGES.stream().anyMatch(name::startsWith)));
    }

    @Override
    public String getName() {
        return "Belay's sender check";
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return chain.nextStream(
                comesFromAnAgent(request)
                        ? request.mutate().context(FROM_AN_AGENT, true).build()
                        : request);
    }
}
