package dev.belay.springai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.annotations.ReadOnly;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.anthropic.AnthropicChatModel;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;

class StarterTest {
    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @Import({Provider.class, Bank.class, Payments.class, Translator.class})
    static class Application {
        @Bean
        @Primary
        ChatModel model(Provider provider) {
            return provider.openAi(0);
        }

        @Bean
        ChatModel secondModel(Provider provider) {
            return provider.anthropic(0);
        }
    }

    /** Belay needs this bean, and this bean needs a builder that Belay guards. */
    static class Translator {
        private final ChatClient client;

        Translator(ChatClient.Builder builder) {
            client = builder.build();
        }

        @Tool(description = "Translate a text")
        @ReadOnly
        String translate(String text) {
            return client.prompt(text).call().content();
        }
    }

    @Test
    void theApplicationsBuilderIsGuardedWithNoCode(@TempDir Path directory) {
        try (ConfigurableApplicationContext context =
                SpringApplication.run(Application.class, "--belay.ledger=" + directory.resolve("belay.db"))) {
            String pay = "{'bill':'B-1','amount':'10'}";
            Provider provider = context.getBean(Provider.class);
            provider.calls("pay", pay)
                    .calls("pay", pay, "translate", "{'text':'paid'}")
                    .says("bezahlt")
                    .says("Fertig.");

            String answer = context.getBean(ChatClient.Builder.class)
                    .build()
                    .prompt("Pay B-1")
                    .tools(context.getBean(Payments.class), context.getBean(Translator.class))
                    .call()
                    .content();

            assertThat(answer).startsWith("Fertig.");
            assertThat(provider.shown()).contains("bezahlt");
            assertThat(context.getBean(Bank.class).applied).hasSize(1);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {OpenAiChatModel.class, AnthropicChatModel.class})
    void aRequestThatGoesAroundTheAdvisorIsRefused(Class<? extends ChatModel> type, @TempDir Path directory) {
        try (ConfigurableApplicationContext context =
                SpringApplication.run(Application.class, "--belay.ledger=" + directory.resolve("belay.db"))) {
            ChatModel model = context.getBean(type);
            Payments payments = context.getBean(Payments.class);
            Provider provider = context.getBean(Provider.class);
            provider.calls("pay", "{'bill':'B-1','amount':'10'}").says("Paid.");
            ChatClient plain = ChatClient.builder(model).defaultTools(payments).build();
            ToolCallingChatOptions options = ((ToolCallingChatOptions) model.getOptions())
                    .mutate()
                    .toolCallbacks(List.of(ToolCallbacks.from(payments)))
                    .build();
            List<ThrowingCallable> requests = List.of(
                    () -> plain.prompt("Pay B-1").call().content(),
                    () -> plain.prompt("Pay B-1").stream().content().blockLast(),
                    () -> model.call(new Prompt("Pay B-1", options)));

            for (ThrowingCallable request : requests) {
                assertThatThrownBy(request)
                        .hasMessageContainingAll("unguarded", "ChatClient.Builder", "withSenderCheck()");
            }
            assertThat(provider.requests).isEmpty();
            assertThat(context.getBean(Bank.class).applied).isEmpty();

            ChatClient mended = plain.mutate()
                    .defaultAdvisors(context.getBean(BelayAdvisor.class).withSenderCheck())
                    .build();
            assertThat(mended.prompt("Pay B-1").call().content()).isEqualTo("Paid.");
            assertThat(context.getBean(Bank.class).applied).hasSize(1);
        }
    }

    @Test
    void aClientWithNoneOfBelaysToolsNeedsNoAdvisor(@TempDir Path directory) {
        try (ConfigurableApplicationContext context =
                SpringApplication.run(Application.class, "--belay.ledger=" + directory.resolve("belay.db"))) {
            Provider provider = context.getBean(Provider.class);
            provider.calls("time", "{}").says("It is late.");
            // Anonymous, so that the processor asks for no effect. Spring AI calls the method by reflection.
            @SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"})
            Object clock = new Object() {
                @Tool(description = "Tell the time")
                public String time() {
                    return "midnight";
                }
            };

            String answer = ChatClient.create(context.getBean(ChatModel.class))
                    .prompt("What time is it?")
                    .tools(clock)
                    .call()
                    .content();

            assertThat(answer).isEqualTo("It is late.");
            assertThat(provider.shown()).contains("midnight");
        }
    }
}
