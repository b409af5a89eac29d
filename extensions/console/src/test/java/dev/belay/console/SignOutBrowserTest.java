package dev.belay.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Only the built-in login can be left from the console. */
class SignOutBrowserTest extends InBrowser {
    @Test
    void signsOutAfterALoginInAnotherTab() {
        for (String second : List.of("ops-1", "ops-2")) {
            signInAs(ConsoleUser.operator("ops-1"));
            inAnotherTab(() -> signInAs(ConsoleUser.operator(second)));

            leaveBy(() -> find(".who button").click());

            assertThat(text("h1")).isEqualTo("You are signed out");
            open("");
            assertThat(text("h1")).isEqualTo("Sign in");
        }
    }
}
