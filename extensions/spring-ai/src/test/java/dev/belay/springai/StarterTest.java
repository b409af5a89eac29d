package dev.belay.springai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.annotations.ReadOnly;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

class StarterTest {
    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @Import({Provider.class, Bank.class, Payments.class, Translator.class})
    static class Application {
        @Bean
        ChatModel model(Provider provider) {
            return provider.openAi(0);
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
}
