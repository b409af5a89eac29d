package dev.belay.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Operation;
import dev.belay.OperationState;
import dev.belay.testkit.ScriptedModel;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.service.tool.ToolProvider;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** An {@code @AiService} of LangChain4j's own starter, with no code for Belay. */
class AiServiceTest {
    private static final String I1 = "{\"invoice\":\"I1\"}";

    private final ScriptedModel model = new ScriptedModel();

    @TempDir
    Path directory;

    @Test
    void itKeepsItsMemoryAndRetrieverAndPaysOnce() {
        model.calls("pay", I1).says("Paid.").calls("pay", I1).says("Paid again.");

        application()
                .withBean(ChatMemory.class, () -> MessageWindowChatMemory.withMaxMessages(20))
                .withBean(ContentRetriever.class, () -> query -> List.of(Content.from("Terms apply.")))
                .run(context -> {
                    BeansTest.Declared assistant = context.getBean(BeansTest.Declared.class);

                    assertThat(assistant.chat("Pay I1")).isEqualTo("Paid.");
                    assertThat(assistant.chat("Pay it")).startsWith("Paid again.\n\n");
                    assertThat(context.getBean(Till.class).attempts).hasValue(1);
                    assertThat(model.lastRequest().messages().toString()).contains("Pay I1", "Terms apply.");
                });
    }

    @Test
    void aProxiedToolKeepsItsAdviceAndACustomizerNamesTheCaller() {
        model.calls("pay", I1).says("Paid.");
        Caller ann = Caller.conversation("c-1").withPrincipal("ann");
        AtomicInteger advised = new AtomicInteger();
        BeanPostProcessor proxies = new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (!(bean instanceof Till)) {
                    return bean;
                }
                ProxyFactory proxy = new ProxyFactory(bean);
                proxy.addAdvice((MethodInterceptor) call -> {
                    advised.addAndGet(call.getMethod().getName().equals("pay") ? 1 : 0);
                    return call.proceed();
                });
                return proxy.getProxy();
            }
        };

        application()
                .withInitializer(context -> context.getBeanFactory().addBeanPostProcessor(proxies))
                .withBean(AiServiceCustomizer.class, () -> (service, builder) -> builder.caller(() -> ann))
                .run(context -> {
                    context.getBean(BeansTest.Declared.class).chat("Pay I1");

                    assertThat(advised).hasValue(1);
                    assertThat(context.getBean(Belay.class).operations().list(OperationState.SUCCEEDED))
                            .extracting(Operation::caller)
                            .containsExactly(ann);
                });
    }

    @Test
    void whatWouldRunUnguardedStopsStartUp() {
        application()
                .withBean(ToolProvider.class, () -> request -> null)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("ToolSets.of"));
        application()
                .withBean(Belay.class, () -> Belay.builder().build())
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("is not registered"));
    }

    private ApplicationContextRunner application() {
        return Apps.withLedgerIn(directory)
                .withConfiguration(AutoConfigurations.of(AiServiceAutoConfiguration.class))
                .withUserConfiguration(BeansTest.Declarative.class)
                .withBean("model", ChatModel.class, () -> model)
                .withBean("till", Till.class);
    }
}
