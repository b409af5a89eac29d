package dev.belay.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belay.Authorizer;
import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Policy;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.Verdict;
import dev.belay.annotations.ReadOnly;
import dev.langchain4j.agent.tool.Tool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
