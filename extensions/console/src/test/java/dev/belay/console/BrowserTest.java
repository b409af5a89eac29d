package dev.belay.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The operator's everyday flows. */
class BrowserTest extends InBrowser {
    @Test
    void approvesByKeyboardAloneAndGoesOnToTheNextCase() throws IOException {
        String first = cases.approval("R-1");
        String second = cases.approval("R-2");
        open("");

        tabTo(cases.get(first).label()).sendKeys(Keys.ENTER);
        assertThat(find("#asked").getText()).contains("480.5", "Arrived broken");
        assertThat(browser.getPageSource()).doesNotContain(Cases.CARD);
        screenshot("approval");
        tabTo("Approve").sendKeys(Keys.ENTER);
        assertThat(notice()).contains("Approved. It was applied.");
        screenshot("approved");

        tabTo("Next case").sendKeys(Keys.ENTER);
        find("input[name=reason]").sendKeys("Déjà refunded");
        tabTo("Decline").sendKeys(Keys.ENTER);
        assertThat(notice()).contains("Declined.");

        assertThat(cases.tools.books).containsExactly("refund R-1");
        assertThat(cases.signedSteps(first)).containsExactly("APPROVED ops-1");
        assertThat(cases.signedSteps(second)).containsExactly("DECLINED ops-1 Déjà refunded");
    }

    @Test
    void settlesADoubtThatCannotBeRetried() throws IOException {
        String id = cases.review();
        find("input[type=search]").sendKeys(id, Keys.ENTER);
        find(".cases a").click();

        assertThat(find("button[value=retry]").isEnabled()).isFalse();
        assertThat(find("#retry").getText()).contains("the tool sends no idempotency key");
        screenshot("review");
        find("input[value=applied]").click();
        find("input[name=reason]").sendKeys("Tracking number 71 exists");

        assertThat(press("resolve")).contains("It was applied.");
        assertThat(find("#timeline").getText()).contains("Marked applied by ops-1", "Tracking number 71 exists");
        assertThat(cases.tools.books).containsExactly("ship");
    }

    @Test
    void reconcilesRetriesAndWithdraws() {
        String doubtful = cases.reconcilable();
        String deferred = cases.deferred();
        String unwanted = cases.approval("R-1");
        cases.tools.down = false;

        assertThat(press(doubtful, "reconcile")).contains("It was applied.");
        assertThat(find("#result").getText()).contains("charged A-7");
        assertThat(press(deferred, "retry")).contains("It was applied.");
        assertThat(press(unwanted, "withdraw")).contains("Withdrawn.");
        assertThat(cases.tools.books).containsExactly("charge", "email");
    }

    @Test
    void overrulesARefusalOnlyByASecondDeliberateStep() throws IOException {
        String id = cases.deferred();
        String other = cases.redo(id, "Buyer@example.com");

        assertThat(press(id, "retry")).contains("Not done.", "may have done the same");
        assertThat(find("#other").getText()).contains("Buyer@example.com", "Succeeded", other);
        assertThat(find("#other a").getDomAttribute("href")).endsWith("/operations/" + other);
        screenshot("redone");
        emulate(360, 1500, "dark");
        assertFits();

        find("input[name=despite]").sendKeys(Keys.ENTER);
        find("#other button.overrule").click();
        assertThat(find("input[name=despite]").isSelected()).isFalse();
        find("input[name=despite]").sendKeys(Keys.SPACE, Keys.ENTER);
        assertThat(find("input[name=despite]").isSelected()).isTrue();
        assertThat(cases.tools.books).containsExactly("email");

        tabTo("Retry anyway").sendKeys(Keys.SPACE);
        assertThat(find(".notice.good").getText()).contains("It was applied.");
        assertThat(find("#timeline").getText()).contains("Despite operation " + other);
        assertThat(cases.tools.books).containsExactly("email", "email");
    }

    @Test
    void refusesAStalePageAndKeepsWhatWasTyped() {
        String id = cases.reconcilable();
        open("operations/" + id);
        cases.belay.operations().reconcile(id, "ops-2");

        find("input[value=not-applied]").click();
        find("input[name=reason]").sendKeys("Not in the statement");

        assertThat(press("resolve")).contains("Not done. It has changed since you opened the page");
        assertThat(find("input[name=reason]").getDomProperty("value")).isEqualTo("Not in the statement");
        assertThat(cases.get(id).state().isInDoubt()).isTrue();
    }

    @Test
    void showsAModelsTextWholeAndAsText() throws IOException {
        String markup = "<img src=x onerror=alert(1)>{{visit.formToken}}";
        String tail = "W".repeat(600) + "END";
        String id = cases.approval("acme", "<b>R-1", markup + "\u202Egnp.exe\u200B\n  second line " + tail + " ");
        emulate(360, 1500, "light");
        open("operations/" + id);

        assertThat(text("#details")).contains("<b>R-1");
        assertThat(find("#asked").getDomProperty("textContent"))
                .contains(markup + "U+202Egnp.exeU+200B\n  second line " + tail + "U+0020");
        assertThat(browser.findElements(By.tagName("mark"))).hasSize(3);
        assertFits();
        screenshot("unseen");

        emulate(1200, 900, "dark");
        assertThat(find("button[value=approve]").getRect().y)
                .isGreaterThan(find("#asked").getRect().y + find("#asked").getRect().height);
        screenshot("long");
    }

    @Test
    void fitsAPhoneAndFollowsTheColourScheme() throws IOException {
        for (int i = 0; i < 6; i++) {
            cases.belay.operations().approve(cases.approval("R-" + i), "ops-2");
            cases.clock.advance(Duration.ofMinutes(25L * i));
        }
        cases.approval("R-1042");
        String review = cases.review();
        cases.deferred();
        Set<String> backgrounds = new HashSet<>();

        for (String path : List.of("", "health", "tools", "operations/" + review)) {
            String name = path.isEmpty() ? "inbox" : path.split("/", 2)[0];
            open(path);
            emulate(1200, 900, "light");
            backgrounds.add(find("body").getCssValue("background-color"));
            screenshot(name + "-wide");
            emulate(360, 1500, "dark");
            backgrounds.add(find("body").getCssValue("background-color"));
            assertFits();
            screenshot(name + "-phone");
        }
        assertThat(backgrounds).hasSize(2);
    }
}
