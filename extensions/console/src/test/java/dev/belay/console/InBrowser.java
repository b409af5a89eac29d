package dev.belay.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belay.Approver;
import dev.belay.Belay;
import dev.belay.testkit.VirtualClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;

/** A console in a real browser. With {@code -Dscreenshots}, it leaves pictures in {@code target/screenshots}. */
abstract class InBrowser {
    static ChromeDriver browser;

    @TempDir
    Path directory;

    /** How many people must approve a request that is made from now on. */
    volatile int approvers = 1;

    Deployment deployment = Deployment.STANDALONE;
    Cases cases;
    Site site;

    @BeforeAll
    static void launch() {
        browser = Chromium.start();
    }

    @AfterAll
    static void quit() {
        if (browser != null) {
            browser.quit();
        }
    }

    @BeforeEach
    void signIn() {
        VirtualClock clock = new VirtualClock();
        cases = new Cases(
                directory, clock, withLedger(clock).approver(request -> Approver.Answer.leaveToPeople(approvers)));
        site = serve(cases.belay);
        emulate(1200, 900, "light");
        signInAs(ConsoleUser.operator("ops-1"));
    }

    Belay.Builder withLedger(VirtualClock clock) {
        return deployment.ledger().apply(directory, clock);
    }

    Site serve(Belay belay) {
        return deployment.server().apply(belay);
    }

    void signInAs(ConsoleUser user) {
        browser.get(site.login().apply(user).toString());
    }

    @AfterEach
    void stop() {
        site.stop().run();
        cases.close();
    }

    void open(String path) {
        browser.get(site.url().resolve(path).toString());
    }

    String press(String id, String action) {
        open("operations/" + id);
        return press(action);
    }

    static String press(String action) {
        leaveBy(() -> find("button[value=" + action + "]").click());
        return notice();
    }

    /** Waits for the next page, so that nothing is read from the one before. */
    static void leaveBy(Runnable step) {
        browser.executeScript("document.body.dataset.left = ''");
        step.run();
        find("body:not([data-left]) main");
    }

    static String text(String selector) {
        return find(selector).getText();
    }

    /** Unlike the driver's own search, this does not wait for what is absent. */
    static List<String> texts(String selector) {
        find("main");
        String script = "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText)";
        return ((List<?>) browser.executeScript(script, selector))
                .stream().map(String::valueOf).toList();
    }

    static String notice() {
        return find("[role=status]").getText();
    }

    static WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    static WebElement tabTo(String text) {
        browser.findElement(By.xpath("//*[normalize-space() = '" + text + "']"));
        for (int presses = 0; presses < 40; presses++) {
            new Actions(browser).sendKeys(Keys.TAB).perform();
            if (text.equals(browser.executeScript("return document.activeElement.innerText"))) {
                return browser.switchTo().activeElement();
            }
        }
        throw new AssertionError("The Tab key never reaches " + text);
    }

    static void assertFits() {
        assertThat(browser.executeScript(
                        "return document.documentElement.scrollWidth - document.documentElement.clientWidth <= 0"))
                .isEqualTo(true);
    }

    static void emulate(int width, int height, String scheme) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        browser.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    static void screenshot(String name) throws IOException {
        if (System.getProperty("screenshots") == null) {
            return;
        }
        Path directory = Files.createDirectories(Path.of("target", "screenshots"));
        Files.write(directory.resolve(name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
    }

    static void inAnotherTab(Runnable steps) {
        String first = browser.getWindowHandle();
        browser.switchTo().newWindow(WindowType.TAB);
        try {
            steps.run();
        } finally {
            browser.close();
            browser.switchTo().window(first);
        }
    }
}
