package dev.belay.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Belay;
import dev.belay.Effect;
import dev.belay.Failure;
import dev.belay.FailureClass;
import dev.belay.OperationState;
import dev.belay.Operations;
import dev.belay.ToolFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The pages say what has happened, in plain words. */
class InformationBrowserTest extends InBrowser {
    private static final String CONSTANT = "\\b(TRANSIENT|UNKNOWN|DENIED|UNCLASSIFIED|FAILED|[A-Z]+_[A-Z]+)\\b";

    private static ToolFailure forbidden() {
        return ToolFailure.http(403, Map.of(), "");
    }

    private Operations operations() {
        return cases.belay.operations();
    }

    private List<String> search(String text) {
        find("input[type=search]").clear();
        leaveBy(() -> find("input[type=search]").sendKeys(text, Keys.ENTER));
        return texts("#found .what small");
    }

    @Test
    void healthShowsFailuresThatOpenNoBreaker() throws IOException {
        cases.review();
        cases.clock.advance(Duration.ofHours(25).plusMinutes(30));
        operations().decline(cases.payment("Ann", 1), "ops-2");
        operations().approve(cases.payment("Ann", 2), "ops-2");
        for (ToolFailure refusal :
                List.of(forbidden(), ToolFailure.http(429, Map.of("Retry-After", List.of("9000")), ""))) {
            cases.tools.refusal = refusal;
            IntStream.range(0, 12).forEach(i -> operations().approve(cases.payment("Ann", 10 + i), "ops-2"));
        }

        open("health");

        assertThat(browser.findElement(By.xpath("//li[div/h3 = 'bank']")).getText())
                .contains("Failing", "24 of 25 attempts failed", "over a rate limit", "(Retry-After) that ends in 2 h");
        assertThat(text("#endings")).contains("Refused: 12", "Declined: 1");
        assertThat(text(".tiles li")).containsSubsequence("Needs review", "1", "oldest 25 h");
        emulate(1200, 1300, "light");
        screenshot("health-failing");

        cases.clock.advance(Duration.ofHours(3));
        open("health");
        assertThat(text("#dependencies")).doesNotContain("Failing", "Retry-After");
    }

    @Test
    void healthsTableIsReadableOnAPhone() throws IOException {
        cases.review();
        emulate(390, 1700, "light");
        open("health");
        find("#figures summary").click();

        // No word of a heading or a cell is broken over lines.
        assertThat(browser.executeScript("""
                return [...document.querySelectorAll('#figures :is(th, td)')].filter(cell => {
                  const range = document.createRange();
                  range.selectNodeContents(cell);
                  return range.getClientRects().length > cell.innerText.split(' ').length;
                }).length + figures.scrollWidth - figures.clientWidth""")).isEqualTo(0L);
        assertFits();
        screenshot("health-table-390");
    }

    @Test
    void theInboxPutsAReviewBeforeOlderApprovalsAndSaysWhyEachWaits() throws IOException {
        IntStream.range(0, 60).forEach(i -> cases.payment("Ann", i));
        String review = cases.review();

        open("");

        List<String> rows = texts("#found tbody tr");
        assertThat(rows.get(0)).contains(cases.get(review).reference(), "Needs review", "could not find out whether");
        assertThat(rows.get(1)).contains("Pay 0 to Ann", "once a person has approved", "expires in 23 h");
        assertThat(text(".tiles")).contains("A person must find out", "Belay is finding out");
        screenshot("inbox-full");
        emulate(390, 1300, "light");
        assertFits();
        screenshot("inbox-390");
        leaveBy(() -> find("a[rel=next]").click());
        assertThat(texts("#found .what a")).hasSize(10).endsWith("Pay 59 to Ann");
    }

    @Test
    void filtersAndSearchesFindWhatHasSettled() {
        String id = cases.approval("R3");
        operations().approve(id, "ops-2");
        cases.payment("Ann", 1);
        String row = "refund R3 · " + cases.get(id).reference();

        open("?tool=refund&tenant=acme");
        leaveBy(() ->
                browser.findElement(By.linkText("1 settled operation matches")).click());
        assertThat(texts("#found .what small")).containsExactly(row);

        String spoken = cases.get(id).reference().replace('-', ' ').toLowerCase(Locale.ROOT);
        for (String text : List.of("r3", id.substring(24), "\u00A0" + id + "\u00A0\u200B", spoken)) {
            assertThat(search(text)).as(text).containsExactly(row);
        }
        find("select option[value=person]").click();
        leaveBy(() -> find(".filters button").click());
        assertThat(texts("select option:checked")).containsExactly("Needs a person");
        assertThat(search("nothing like it")).isEmpty();
    }

    @Test
    void aLookUpSaysWhetherTheServiceWasAsked() {
        String id = cases.reconcilable();
        assertThat(press(id, "reconcile")).contains("The service was asked.", "has not seen it yet");

        cases.tools.refusal = forbidden();
        assertThat(press("reconcile")).contains("The look-up failed.", "access was denied");

        cases.tools.refusal = ToolFailure.of(Failure.notApplied(FailureClass.TRANSIENT));
        IntStream.range(0, 5).forEach(i -> operations().reconcile(id, "ops-2"));
        assertThat(press(id, "reconcile")).contains("The service was not asked.", "see Health");
        assertThat(text("main")).doesNotContainPattern(CONSTANT);
    }

    @Test
    void eachEndingHasItsOwnWords() throws IOException {
        cases.payment("Expired", 1);
        cases.clock.advance(Duration.ofHours(25));
        operations().recover();
        operations().decline(cases.payment("Declined", 1), "ops-2");
        operations().withdraw(cases.payment("Withdrawn", 1), "ops-2");
        cases.tools.refusal = forbidden();

        assertThat(press(cases.payment("Refused", 1), "approve"))
                .contains("Approved, but the service refused it: access was denied.");
        assertThat(text("main")).doesNotContainPattern(CONSTANT);
        screenshot("refused");

        open("?state=FAILED");
        assertThat(texts("#found .badge")).containsExactlyInAnyOrder("Expired", "Declined", "Withdrawn", "Refused");
    }

    @Test
    void aConsoleWithoutTheToolsShowsWhatNoLongerNeedsAPerson() throws IOException {
        cases.payment("Ann", 1);
        cases.clock.advance(Duration.ofHours(25));
        String approval = cases.payment("Ann", 2);
        String deferred = cases.deferred();
        site.stop().run();
        try (Belay bare = withLedger(cases.clock)
                .time(cases.clock)
                .withoutBackgroundRecovery()
                .build()) {
            site = serve(bare);
            signInAs(ConsoleUser.operator("ops-1"));
            open("operations/" + approval);
            find("#edit summary").click();
            assertThat(text("#edit")).contains("does not have the tool");

            assertThat(press("approve")).contains("live worker");
            assertThat(press(deferred, "retry")).contains("live worker");

            open("");
            assertThat(text("#found")).contains("Nothing needs you");
            assertThat(texts(".tiles strong")).containsOnly("0");
            assertThat(texts("#aside .badge")).containsExactly("Expired", "Approved", "Waiting for a worker");
            screenshot("stand-alone");
        }
    }

    @Test
    void aDeveloperSeesWhichToolsNeedPeopleAndTheLineToAdd() throws IOException {
        String line = "@SideEffect(rejectOn = java.util.NoSuchElementException.class)";
        operations().approve(cases.payment("Ann", 2), "rule");
        cases.payment("Ann", 1);
        operations()
                .resolve(
                        cases.call("acme", "cancel", "{\"order\":\"A1\"}"),
                        Effect.NOT_APPLIED,
                        "ops-2",
                        "No such order");
        String id = cases.call("acme", "cancel", "{\"order\":\"A2\"}");
        assertThat(cases.get(id).state()).isEqualTo(OperationState.NEEDS_REVIEW);

        open("operations/" + id);
        assertThat(text("#advice code")).isEqualTo(line);
        assertThat(text("main")).doesNotContainPattern(CONSTANT);
        screenshot("advice");

        open("tools");
        assertThat(texts(".tool h2")).containsExactly("cancel", "pay");
        assertThat(text(".tool")).contains("2 of 2 operations", "2 reviews", line);
        assertThat(texts(".tool").get(1)).contains("1 of 2 operations", "1 approval");
        screenshot("tools");
        signInAs(ConsoleUser.viewer("audit-1").withTenant("globex"));
        open("tools");
        assertThat(texts(".tool")).isEmpty();
    }
}
