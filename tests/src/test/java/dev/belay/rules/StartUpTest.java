package dev.belay.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Authorizer;
import dev.belay.Belay;
import dev.belay.Breaker;
import dev.belay.Caller;
import dev.belay.Limits;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.Verdict;
import dev.belay.annotations.ReadOnly;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StartUpTest {
    static class Vaulted {
        @Tool
        @ReadOnly(scopes = "vault:read")
        String peek() {
            return "gold";
        }
    }

    @TempDir
    Path directory;

    private Belay.Builder withShop() {
        return Belay.builder().ledger(directory.resolve("belay.db")).tools(new Shop());
    }

    @Test
    void aSideEffectNeedsALedger() {
        assertThatThrownBy(() -> Belay.builder().tools(new Shop()).build())
                .hasMessageContainingAll("needs a ledger", "ledger(Path.of(");
    }

    @Test
    void scopesNeedAnAuthorizerWhichIsGivenThem() {
        assertThatThrownBy(() -> Belay.builder().tools(new Vaulted()).build())
                .hasMessageContainingAll("peek", "vault:read", "authorizer(");

        Authorizer authorizer = (caller, tool, scopes) -> scopes.equals(List.of("vault:read"));
        try (Belay belay = Belay.builder()
                        .tools(new Vaulted())
                        .authorizer(authorizer)
                        .build();
                Task task = belay.task(Caller.conversation("c"))) {
            assertThat(task.call("peek", "").output()).contains("\"gold\"");
        }
    }

    @Test
    void oneNameInTwoPlacesIsRefusedAndLeavesNoLedger() {
        assertThatThrownBy(() -> withShop().tools(new Shop()).build())
                .hasMessageContainingAll("Two tools are named", "Shop");
        assertThat(directory).isEmptyDirectory();
    }

    private static ToolDefinition.Builder refund(ToolEffect effect) {
        return ToolDefinition.builder("refund", effect.withDependency("payments"));
    }

    private Belay.Builder with(ToolDefinition.Builder tool) {
        ToolSet tools = () -> List.of(tool.calling((values, attempt) -> "done"));
        return Belay.builder().ledger(directory.resolve("belay.db")).tools(tools);
    }

    @ParameterizedTest
    @ValueSource(strings = {"payment", "paymnets", "Payments", "pay-ments", "paymants", "paymentss", "refund"})
    void aSettingForAMistypedDependencyIsRefusedWithTheNameThatWasMeant(String name) {
        List<UnaryOperator<Belay.Builder>> settings = List.of(
                builder -> builder.explainRefusalsOf(name),
                builder -> builder.breaker(name, Breaker.off()),
                builder -> builder.limits(name, Limits.defaults()),
                builder -> builder.classifierForDependency(name, (error, context) -> Optional.empty()));

        for (UnaryOperator<Belay.Builder> setting : settings) {
            assertThatThrownBy(setting.apply(with(refund(ToolEffect.sideEffect())))::build)
                    .hasMessageContainingAll('"' + name + '"', "\"payments\"");
        }
        assertThat(directory).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"open_ai/gpt-5", "assistant", "payments-model", "payments2"})
    void anyOtherNameMayBeAModelsButOnlyAToolsRefusalsCanBeExplained(String name) {
        assertThatCode(() -> with(refund(ToolEffect.sideEffect()))
                        .breaker(name, Breaker.off())
                        .build()
                        .close())
                .doesNotThrowAnyException();
        assertThatThrownBy(with(refund(ToolEffect.sideEffect())).explainRefusalsOf(name)::build)
                .hasMessageContainingAll("explainRefusalsOf", "[payments]");
    }

    @Test
    void declarationsThatContradictEachOtherAreRefused() {
        ToolParameter key = ToolParameter.argument("id", String.class).asOperationKey();

        assertThatThrownBy(with(refund(ToolEffect.sideEffect().withRepeatable()).parameter(key))::build)
                .hasMessageContainingAll("refund", "repeatable", "operation key");
        assertThatThrownBy(() -> ToolEffect.naturallyIdempotent().withRepeatable())
                .hasMessageContainingAll("repeatable", "naturally idempotent");
        assertThatThrownBy(with(refund(ToolEffect.sideEffect().withFinalAfter(Duration.ofMinutes(2))))::build)
                .hasMessageContainingAll("refund", "finalAfter", "no reconciler");
    }

    @Test
    void aSettingForAMistypedToolIsRefused() {
        assertThatThrownBy(() -> withShop().policy("pya", Policy.defaults()).build())
                .hasMessageContainingAll("pya", "pay");
    }

    @Test
    void aSideEffectCannotRunOnTheCallersThread() {
        assertThatThrownBy(() -> withShop()
                        .policy("pay", Policy.defaults().onCallerThread())
                        .build())
                .hasMessageContaining("onCallerThread()");
    }

    @Test
    void aResultValidatorMustFitItsTool() {
        assertThatThrownBy(() -> withShop()
                        .resultValidator("pay", Integer.class, result -> Verdict.valid())
                        .build())
                .hasMessageContainingAll("String", "Integer");
    }

    @Test
    void retentionMustOutlastTheRulesThatNeedIt() {
        assertThatThrownBy(() ->
                        withShop().timing(Timing.RETENTION, Duration.ofHours(1)).build())
                .hasMessageContaining("RETENTION must be at least");
    }

    @Test
    void aNullCipherIsRefusedAndNotTakenForNone() {
        assertThatThrownBy(() -> Belay.builder().cipher(null))
                .isInstanceOf(NullPointerException.class)
                .hasMessageContaining("cipher");
    }
}
