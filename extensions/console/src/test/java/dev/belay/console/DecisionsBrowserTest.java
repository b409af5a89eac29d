package dev.belay.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Caller;
import dev.belay.Effect;
import dev.belay.ToolFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** Edits, second approvals, messages, renewals and erasure, and that nothing typed is lost on the way. */
class DecisionsBrowserTest extends InBrowser {
    private static final Caller ANN =
            Caller.conversation("chat").withTenant("acme").withPrincipal("ann");

    private static void change(String argument, String value) {
        var box = browser.findElement(By.xpath("//label[span/bdi = '" + argument + "']/input"));
        box.clear();
        box.sendKeys(value);
    }

    private static String typed(String field) {
        return find("input[name=" + field + "]").getDomProperty("value");
    }

    @Test
    void editsAndApprovesButNeverApprovesTheOldValueByMistake() throws IOException {
        String id = cases.payment("Ann", 50);
        open("operations/" + id);
        find("#edit summary").click();
        change("amount", "thirty");
        assertThat(press("edit")).contains("Not done.", "amount");
        change("amount", "30");
        assertThat(press("approve")).contains("Not done.", "Approve with changes");
        assertThat(cases.tools.books).isEmpty();
        screenshot("edit");

        assertThat(press("edit")).contains("Changed and approved. It was applied.");

        assertThat(text("h1")).isEqualTo("Pay 30 to Ann");
        assertThat(cases.tools.books).containsExactly("pay Ann 30");
        open("operations/" + id);
        assertThat(text(".title .badge")).isEqualTo("Replaced");
    }

    @Test
    void anEditLeavesSecretsAndUnseenCharactersAsTheyWere() {
        String id = cases.approval("acme", "R-1", "two\nlines\u202E ");
        open("operations/" + id);
        find("#edit summary").click();
        change("amount", "30.25");

        assertThat(press("edit")).contains("It was applied.");
        assertThat(cases.get(cases.get(id).replacedBy().orElseThrow()).arguments())
                .contains(cases.get(id).arguments().orElseThrow().replaceFirst("480\\.50?", "30.25"));
    }

    @Test
    void aSecondPersonMustApproveToo() {
        approvers = 2;
        String id = cases.payment("Ann", 9000);

        assertThat(press(id, "approve")).contains("It has 1 of 2 approvals, from ops-1.");
        assertThat(find("button[value=approve]").isEnabled()).isFalse();
        assertThat(cases.tools.books).isEmpty();
        signInAs(ConsoleUser.operator("ops-2"));
        assertThat(text("#found")).contains("Needs another approval");

        assertThat(press(id, "approve")).contains("It was applied.");
        assertThat(text("#details")).contains("ops-1, ops-2");
    }

    @Test
    void whatWaitsForItsUserOffersNoApproval() {
        String id = cases.call("acme", "close", "{\"account\":\"A-7\"}");
        open("");
        assertThat(text("#found")).contains("Nothing needs you");
        assertThat(text("#aside")).contains("Waiting for its user");
        open("operations/" + id);
        assertThat(texts(".actions button")).contains("Withdraw").noneMatch(button -> button.contains("Approve"));

        cases.belay.confirmations(cases.get(id).caller()).accept(id);

        assertThat(press(id, "approve")).contains("It was applied.");
    }

    @Test
    void declinesWithAMessageAndLiftsTheDecline() {
        String id = cases.payment("Ann", 50);
        open("operations/" + id);
        find("#tell summary").click();
        assertThat(press("reject")).contains("Not done.", "must not be blank");
        find("#tell summary").click();
        find("input[name=message]").sendKeys("Send a photo first");

        assertThat(press("reject")).contains("Declined with your message.");
        assertThat(cases.get(id).message()).contains("Send a photo first");

        assertThat(press("reopen")).contains("Decline lifted. It now waits for an approval.");
        assertThat(press("approve")).contains("It was applied.");
        assertThat(cases.tools.books).containsExactly("pay Ann 50");
    }

    @Test
    void renewsALapsedApprovalToRetry() {
        String id = cases.call("acme", "transfer", "{}");
        cases.belay.operations().approve(id, "ops-2");
        cases.clock.advance(Duration.ofMinutes(16));
        cases.belay.operations().recover();
        cases.tools.down = false;

        assertThat(press(id, "renew")).contains("Approval renewed. It was applied.");
        assertThat(cases.tools.books).containsExactly(id);
    }

    @Test
    void undoesOnceAndSaysWhenAnUndoIsRefused() throws IOException {
        String id = cases.payment("Ann", 50);
        press(id, "approve");
        cases.tools.refusal = ToolFailure.http(403, Map.of(), "");
        find("#undo summary").click();
        screenshot("undo");
        assertThat(press("undo")).contains("The service refused it");
        assertThat(text(".situation")).contains("has not reversed anything");

        cases.tools.refusal = null;
        leaveBy(() -> browser.findElement(By.linkText("See what it undoes")).click());
        find("#undo summary").click();
        assertThat(press("undo")).contains("Undone.");
        assertThat(text("h1")).isEqualTo("Take back 50");

        open("operations/" + id);
        assertThat(text(".title .badge")).isEqualTo("Undone");
        assertThat(texts("#undo")).isEmpty();
        assertThat(cases.tools.books).containsExactly("pay Ann 50", "take back 50");
    }

    @Test
    void settlesWhatAServiceAcceptedAndNeverReported() {
        open("operations/" + cases.call("acme", "print", "{}"));
        assertThat(text("main"))
                .contains("has not finished", "job-71", "goes to review in 4")
                .doesNotContain("Retry");

        find("input[value=applied]").click();
        find("input[name=reason]").sendKeys("It is in the tray");

        assertThat(press("resolve")).contains("It was applied.");
    }

    @Test
    void showsTheRelatedRequestAndKeepsALabelToOneLineOfText() throws IOException {
        String payee = "<b>Ann</b>\nApproved by ops-2\u001B[2J";
        List<String> ids = cases.belay.run(
                ANN,
                task -> IntStream.of(50, 30)
                        .mapToObj(amount -> task.call("pay", Cases.paymentOf(payee, amount))
                                .operationId()
                                .orElseThrow())
                        .toList());

        open("operations/" + ids.get(0));

        assertThat(text("h1")).startsWith("Pay 50 to").contains("Ann").hasLineCount(1);
        assertThat(text(".related a")).startsWith("Pay 30 to").hasLineCount(1);
        assertThat(texts("main b")).isEmpty();
        screenshot("related");
    }

    @Test
    void findsAndErasesOnePersonAfterAConfirmation() throws IOException {
        String paid = cases.payment(ANN, "Ann", 50);
        cases.belay.operations().approve(paid, "ops-2");
        String open =
                cases.payment(Caller.conversation("later").withTenant("acme").withPrincipal("ann"), "Ann", 7);
        String namesake = cases.payment(ANN.withTenant("globex"), "Ann", 9);
        cases.belay.operations().approve(namesake, "ops-2");

        open("operations/" + paid);
        leaveBy(() -> find(".links a").click());
        assertThat(texts("#found .what a")).containsExactlyInAnyOrder("Pay 50 to Ann", "Pay 7 to Ann");
        open("operations/" + paid);
        leaveBy(() -> browser.findElement(By.linkText("Erase their data")).click());
        screenshot("erase");
        find("button.overrule").click();
        assertThat(cases.get(paid).arguments()).isPresent();
        find("input[name=confirmed]").click();
        leaveBy(() -> find("button.overrule").click());

        assertThat(notice())
                .contains(
                        "from 1 operation", "1 open operation", cases.get(open).reference());
        open("operations/" + paid);
        assertThat(text("main"))
                .contains("were erased", "Personal data erased by ops-1")
                .doesNotContain("Ann", "encrypted");
        assertThat(cases.get(namesake).label()).isEqualTo("Pay 9 to Ann");
    }

    @Test
    void enterInTheReasonBoxDecidesNothing() {
        String id = cases.payment("Ann", 50);
        open("operations/" + id);

        find("input[name=reason]").sendKeys(Keys.ENTER);
        find("input[name=reason]").sendKeys("Too much", Keys.ENTER);
        assertThat(press("decline")).contains("Declined.");

        assertThat(cases.signedSteps(id)).containsExactly("DECLINED ops-1 Too much");
    }

    @Test
    void nothingTypedOrChosenIsLost() {
        String id = cases.reconcilable();
        open("operations/" + id);
        find("input[value=not-applied]").click();
        find("input[name=reason]").sendKeys("   ");
        assertThat(press("resolve")).contains("must not be blank");
        assertThat(find("input[value=not-applied]").isSelected()).isTrue();

        find("input[name=reason]").sendKeys("Not in the statement");
        press("reconcile");
        assertThat(find("input[value=not-applied]").isSelected()).isTrue();
        assertThat(typed("reason")).endsWith("Not in the statement");

        cases.belay.operations().resolve(id, Effect.APPLIED, "ops-2", "Seen");
        assertThat(press("resolve")).contains("Not done.", "It was applied.", "Not applied", "Not in the statement");
    }

    @Test
    void anActionInAnotherTabIsNotTakenForThisOne() {
        String id = cases.reconcilable();
        open("operations/" + id);
        inAnotherTab(() -> press(id, "reconcile"));
        find("input[value=applied]").click();
        find("input[name=reason]").sendKeys("Seen");

        assertThat(press("resolve")).contains("Not done.", "submit it again").doesNotContain("already acted");
        assertThat(press("resolve")).contains("Your finding is recorded.");
    }
}
