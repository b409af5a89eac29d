package dev.belay.rules;

import static dev.belay.Outcome.Status.ALREADY_DONE;
import static dev.belay.Outcome.Status.AWAITING_APPROVAL;
import static dev.belay.Outcome.Status.BLOCKED;
import static dev.belay.Outcome.Status.IN_PROGRESS;
import static dev.belay.Outcome.Status.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import dev.belay.Belay;
import dev.belay.BlockRule;
import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.Operation;
import dev.belay.OperationQuery;
import dev.belay.OperationState;
import dev.belay.Outcome;
import dev.belay.Reconciliation;
import dev.belay.Task;
import dev.belay.Timing;
import dev.belay.annotations.OperationKey;
import dev.belay.annotations.SideEffect;
import dev.belay.spi.ToolDefinition;
import dev.belay.spi.ToolEffect;
import dev.belay.spi.ToolParameter;
import dev.belay.spi.ToolSet;
import dev.belay.testkit.VirtualClock;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import java.math.BigDecimal;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Pays under one release of an application, asks again under another, and counts the payments. */
class ReleasesTest {
    private static final Caller CALLER = Caller.conversation("c-1").withPrincipal("u-7");
    private static final Caller ELSEWHERE = Caller.conversation("c-2").withPrincipal("u-7");
    private static final Map<String, Class<?>> TYPES = Map.of(
            "String",
            String.class,
            "long",
            long.class,
            "int",
            int.class,
            "BigDecimal",
            BigDecimal.class,
            "Json",
            JsonNode.class);

    private static final String PLAIN = "pay(long order, int amount)";
    private static final String KEYED = "pay(@long order, int amount)";

    /**
     * Two releases of a tool. In a declaration, {@code @} marks a key, {@code ?} an optional parameter and {@code =} a default;
     * {@code <} gives the former name.
     */
    record Edit(String before, String after) {}

    private final VirtualClock clock = new VirtualClock();
    private final List<String> payments = new CopyOnWriteArrayList<>();
    private final List<Belay> started = new ArrayList<>();
    private final Path file;
    private ToolEffect effect = ToolEffect.sideEffect();
    private volatile boolean losesReplies;
    private volatile boolean showsPayments = true;

    ReleasesTest(@TempDir Path directory) {
        file = directory.resolve("belay.db");
    }

    @AfterEach
    void stop() {
        started.forEach(Belay::close);
    }

    static Stream<Edit> compatible() {
        return Stream.of(
                new Edit(PLAIN, "pay(long order, int amount, String currency=EUR)"),
                new Edit(PLAIN, "pay(long order, int amount, String note?)"),
                new Edit(PLAIN, "pay(long order, int amount, int tip?, Json extra?)"),
                new Edit(PLAIN, KEYED),
                new Edit(PLAIN, "pay(int amount, long order)"),
                new Edit(PLAIN, "pay(long order, BigDecimal amount)"),
                new Edit(PLAIN, "transfer<pay(long order, int amount)"),
                new Edit(KEYED, "transfer<pay(@long order, int amount)"),
                new Edit(KEYED, "pay(@long orderId, int amount)"),
                new Edit(KEYED, "pay(@String order, int amount)"),
                new Edit("pay(@long order, @int amount)", "pay(@long aOrder, @int amount)"),
                new Edit(KEYED, "transfer<pay(int amount, @String orderId, String currency=EUR)"));
    }

    static Stream<Edit> incompatible() {
        return Stream.of(
                new Edit(PLAIN, "pay(long order, int amount, String currency)"),
                new Edit(PLAIN, "pay(long order)"),
                new Edit(PLAIN, "pay(long order, int cents)"),
                new Edit("pay(long order, String currency=EUR)", "pay(long order, String currency=USD)"),
                new Edit(KEYED, PLAIN),
                new Edit(KEYED, "pay(long order, @int amount)"),
                new Edit(KEYED, "pay(@long order, @int amount)"),
                new Edit(KEYED, "pay(@long invoice, int cents)"),
                new Edit("pay(@String order, int amount)", KEYED),
                new Edit(KEYED, "transfer(@long order, int amount)"));
    }

    @ParameterizedTest
    @MethodSource("compatible")
    void eachReleaseRecognisesTheOthersPaymentsSideBySideAndAfterARollback(Edit edit) {
        Belay old = start(edit.before());
        assertThat(pay(old, CALLER, 1).status()).isEqualTo(SUCCEEDED);
        Belay next = start(edit.after());

        Outcome again = pay(next, CALLER, 1);
        assertThat(again.status()).isEqualTo(ALREADY_DONE);
        assertThat(again.tool()).contains(next.tools().get(0).name());
        assertThat(pay(next, CALLER, 2).status()).isEqualTo(SUCCEEDED);
        assertThat(pay(old, CALLER, 2).status()).isEqualTo(ALREADY_DONE);
        assertThat(pay(start(edit.before()), CALLER, 2).status()).isEqualTo(ALREADY_DONE);
        assertThat(pay(start(edit.after()), CALLER, 2).status()).isEqualTo(ALREADY_DONE);
        assertThat(payments).hasSize(2);
    }

    @ParameterizedTest
    @MethodSource("compatible")
    void aRetriedTaskOfAnUnnamedConversationFindsTheOtherReleasesPayment(Edit edit) {
        List<Belay> releases = List.of(start(edit.before()), start(edit.after()));
        for (int first = 0; first < 2; first++) {
            Belay belay = releases.get(first);
            Task lost = belay.task(Caller.unnamed());
            lost.call(belay.tools().get(0).name(), arguments(belay, first));
            lost.cancel();

            assertThat(pay(releases.get(1 - first), Caller.unnamed(), first).status())
                    .isEqualTo(ALREADY_DONE);
        }
        assertThat(payments).hasSize(2);
    }

    @ParameterizedTest
    @MethodSource("compatible")
    void eachReleaseCarriesOutTheOthersApprovals(Edit edit) {
        effect = effect.withApproval();
        Belay old = start(edit.before());
        Outcome first = pay(old, CALLER, 1);
        Belay next = start(edit.after());
        Outcome second = pay(next, ELSEWHERE, 2);

        assertThat(pay(next, CALLER, 1).operationId()).isEqualTo(first.operationId());
        assertThat(approve(next, first).status()).isEqualTo(SUCCEEDED);
        assertThat(approve(old, second).status()).isEqualTo(SUCCEEDED);
        assertThat(payments).containsExactly(expected(next, 1), expected(old, 2));
    }

    @ParameterizedTest
    @MethodSource("compatible")
    void eachReleaseIsFencedByTheOthersDoubtAndReconcilesIt(Edit edit) {
        List<Belay> releases = List.of(start(edit.before()), start(edit.after()));
        for (int first = 0; first < 2; first++) {
            Belay other = releases.get(1 - first);
            losesReplies = true;
            showsPayments = false;
            Outcome doubt = pay(releases.get(first), CALLER, first);
            assertThat(pay(other, CALLER, 9).blockRule()).contains(BlockRule.RELATED_IN_DOUBT);

            showsPayments = true;
            clock.advance(Duration.ofMinutes(1));
            other.operations().recover();
            assertThat(stateOf(other, doubt)).isEqualTo(OperationState.SUCCEEDED);
            assertThat(pay(other, CALLER, first).status()).isEqualTo(ALREADY_DONE);
        }
        assertThat(payments).hasSize(2);
    }

    @Test
    void anAddedParameterCountsOnceItIsNotAtItsDefault() {
        pay(start(PLAIN), CALLER, 1);
        Belay next = start("pay(long order, int amount, String currency=EUR)");

        assertThat(call(next, CALLER, "{'order':1,'amount':5,'currency':'EUR'}").status())
                .isEqualTo(ALREADY_DONE);
        assertThat(call(next, CALLER, "{'order':1,'amount':5,'currency':'USD'}").status())
                .isEqualTo(SUCCEEDED);
        assertThat(payments).containsExactly("[1, 5]", "[1, 5, USD]");
    }

    @Test
    void aKeyThatBecameTextKeepsItsSpellingsApart() {
        pay(start(KEYED), CALLER, 7);
        Belay next = start("pay(@String order, int amount)");

        assertThat(Stream.of("7", "007", "A-7", "70")
                        .map(id -> call(next, ELSEWHERE, "{'amount':5,'order':'" + id + "'}")))
                .extracting(Outcome::status)
                .containsExactly(ALREADY_DONE, SUCCEEDED, SUCCEEDED, SUCCEEDED);
    }

    @Test
    void anOldReleaseLeavesWhatItCannotExpressToTheNewOne() {
        effect = effect.withApproval();
        Belay old = start(KEYED);
        Belay next = start("pay(@String order, int amount, String currency=EUR)");
        Outcome dollars = call(next, CALLER, "{'order':'1','amount':5,'currency':'USD'}");
        Outcome padded = call(next, ELSEWHERE, "{'order':'007','amount':5}");

        assertThat(approve(old, dollars).status()).isEqualTo(IN_PROGRESS);
        assertThat(approve(old, padded).status()).isEqualTo(IN_PROGRESS);
        old.operations().recover();
        assertThat(payments).isEmpty();

        clock.advance(Duration.ofMinutes(1));
        next.operations().recover();
        assertThat(payments).containsExactlyInAnyOrder("[1, 5, USD]", "[007, 5, EUR]");
    }

    @Test
    void aKeyThatStaysHoldsWhateverBecomesOfTheOtherParameters() {
        pay(start(KEYED), CALLER, 1);

        assertThat(pay(start("pay(@long order, int cents, String currency)"), ELSEWHERE, 1))
                .extracting(Outcome::status, outcome -> outcome.blockRule().orElseThrow())
                .containsExactly(BLOCKED, BlockRule.KEY_MISMATCH);
        assertThat(payments).hasSize(1);
    }

    @Test
    void editsAddUpOverSeveralReleases() {
        pay(start(KEYED), CALLER, 1);
        start("transfer<pay(@long orderId, int amount)");
        start("transfer(@String orderId, int amount, String currency=EUR)");

        Belay last = start("send<transfer(@String orderId, int amount, String currency=EUR, String order?)");

        assertThat(pay(last, ELSEWHERE, 1).status()).isEqualTo(ALREADY_DONE);
        assertThat(call(last, ELSEWHERE, "{'orderId':'2','amount':5,'order':'1'}")
                        .status())
                .isEqualTo(SUCCEEDED);
    }

    @ParameterizedTest
    @MethodSource("incompatible")
    void anEditThatCouldHideAPaymentStopsStartUpUntilItsLineIsAdded(Edit edit) {
        pay(start(edit.before()), CALLER, 1);

        String line = retirementAskedFor(edit.after());
        Belay next = start(release(edit.after()).retire(line));

        assertThat(pay(next, ELSEWHERE, 2).status()).isEqualTo(SUCCEEDED);
        assertThat(pay(start(edit.after()), ELSEWHERE, 2).status()).isEqualTo(ALREADY_DONE);
    }

    @ParameterizedTest
    @MethodSource("incompatible")
    void anEditThatCanHideNothingStarts(Edit edit) {
        start(edit.before());

        assertThat(pay(start(edit.after()), CALLER, 1).status()).isEqualTo(SUCCEEDED);
        assertThat(pay(start(edit.after()), CALLER, 1).status()).isEqualTo(ALREADY_DONE);
    }

    @Test
    void aPaymentWithNoKeyStopsGuardingButATombstoneDoesNot() {
        Belay old = start(release(PLAIN, "refund(@long order)"));
        pay(old, CALLER, 1);
        old.run(CALLER, task -> task.call("refund", "{\"order\":1}"));
        clock.advance(Duration.ofHours(2));
        start(release("pay(long order)", "refund(@long order)"));

        clock.advance(Timing.RETENTION.byDefault());
        assertThat(old.operations().purge(Timing.RETENTION.byDefault())).isEqualTo(2);
        assertThat(retirementAskedFor("refund(long order)")).startsWith("refund");
    }

    @Test
    void aLineThatIsLeftInDoesNotCoverTheNextEdit() {
        pay(start(PLAIN), CALLER, 1);
        String line = retirementAskedFor("pay(long order)");
        pay(start(release("pay(long order)").retire(line)), CALLER, 2);

        assertThatIllegalArgumentException()
                .isThrownBy(release("pay(long order, String payee)").retire(line)::build)
                .withMessageContaining("payee");
        assertThatIllegalArgumentException()
                .isThrownBy(release("pay(long order)").retire("pay")::build)
                .withMessageContaining("is registered");
    }

    @Test
    void aRetiredKeyDoesNotBlockTheSameValueOfAnotherKey() {
        pay(start(KEYED), CALLER, 1);
        String other = "pay(@long invoice, int cents)";

        assertThat(pay(start(release(other).retire(retirementAskedFor(other))), ELSEWHERE, 1)
                        .status())
                .isEqualTo(SUCCEEDED);
    }

    @Test
    void aRetiredVersionsRequestIsNeverRunWithGuessedValues() {
        effect = effect.withApproval();
        Outcome pending = pay(start(PLAIN), CALLER, 1);
        String cents = "pay(long order, int cents)";

        // The line stays in applications' sources, so no release of Belay may change it.
        Belay next = start(release(cents).retire("pay:before-83b45384"));

        assertThat(approve(next, pending).failureClass()).contains(FailureClass.UNSUPPORTED);
        assertThat(payments).isEmpty();
    }

    @Test
    void aParameterThatWentLongAgoCanComeBackAsAnOptionalOne() {
        start("pay(long order, int amount, String currency)");
        pay(start(PLAIN), CALLER, 1);

        assertThat(pay(start("pay(long order, int amount, String currency=EUR)"), CALLER, 1)
                        .status())
                .isEqualTo(ALREADY_DONE);
    }

    @Test
    void anAddedParameterMeansItsFirstDefaultToOperationsThatLackIt() {
        effect = effect.withApproval();
        Belay old = start(KEYED);
        Outcome euros = pay(old, CALLER, 1);
        start("pay(@long order, int amount, String currency=EUR)");
        Belay last = start("pay(@long order, int amount, String currency=USD)");

        assertThat(approve(old, pay(last, ELSEWHERE, 2)).status()).isEqualTo(IN_PROGRESS);
        approve(last, euros);
        assertThat(payments).containsExactly("[1, 5, EUR]");
    }

    @Test
    void workersThatStartTogetherAreAllRecorded() {
        start(release());
        List<String> tools = List.of("a", "b", "c", "d");
        List<CompletableFuture<Belay>> starting = tools.stream()
                .map(tool -> ShopTest.inBackground(release(tool + "(@long " + tool + ")")::build))
                .toList();
        starting.forEach(worker -> started.add(worker.join()));

        for (int i = 0; i < tools.size(); i++) {
            pay(started.get(i + 1), CALLER, 1);
            assertThat(retirementAskedFor("renamed(@long " + tools.get(i) + ")"))
                    .isEqualTo(tools.get(i));
        }
    }

    @Test
    void anUndeclaredRenameIsToldAllThreeWaysOn() {
        pay(start(KEYED), CALLER, 1);

        assertThatIllegalArgumentException()
                .isThrownBy(release("transfer(@long order, int amount)")::build)
                .withMessageContainingAll("@SideEffect(formerly = \"pay\")", "retire(\"pay\")", "application(");
    }

    @Test
    void aToolThatIsSimplyNewOrRemovedTroublesNobody() {
        pay(start(release(KEYED, "mail(String to)")), CALLER, 1);
        start(release(KEYED, "mail(String to)", "refund(@long order)"));
        start(release("mail(String to)"));
        start(release());

        assertThat(pay(start(release("ship(@long order)", "mail(String to)")), CALLER, 1)
                        .status())
                .isEqualTo(SUCCEEDED);
        assertThat(pay(start(KEYED), ELSEWHERE, 1).status()).isEqualTo(ALREADY_DONE);
    }

    @Test
    void aProcessWithOtherToolsDoesNotCoverUpARename() {
        pay(start(KEYED), CALLER, 1);
        start(release());
        start("mail(String to)");

        assertThat(retirementAskedFor("transfer(@long order, int amount)")).isEqualTo("pay");
    }

    @Test
    void namedApplicationsDoNotTroubleEachOther() {
        effect = effect.withApproval();
        Outcome pending = pay(start(release(KEYED).application("billing")), CALLER, 1);
        start(release("ship(@long order, int amount)").application("warehouse"));
        Belay payroll = start(release("pay(String employee)").application("payroll"));

        assertThat(approve(payroll, pending).status()).isEqualTo(IN_PROGRESS);
        clock.advance(Duration.ofMinutes(1));
        start(release(KEYED).application("billing")).operations().recover();
        assertThat(payments).containsExactly("[1, 5]");
    }

    @Test
    void anApplicationKeepsItsToolsHistoryWhenItTakesAName() {
        pay(start(KEYED), CALLER, 1);
        start("transfer<pay(@String order, int amount)");

        for (String name : List.of("billing", "payments")) {
            Belay named = start(release("transfer(@String order, int amount)").application(name));
            assertThat(pay(named, ELSEWHERE, 1).status()).isEqualTo(ALREADY_DONE);
        }
    }

    @Test
    void operatorsSeeARenamedToolUnderItsPresentName() {
        pay(start(KEYED), CALLER, 1);
        Belay next = start("transfer<pay(@long order, int amount)");
        pay(next, CALLER, 2);

        for (Belay belay : List.of(next, start(release()))) {
            assertThat(belay.operations()
                            .list(OperationQuery.all().withTool("transfer"))
                            .items())
                    .extracting(Operation::tool)
                    .containsExactly("transfer", "transfer");
        }
    }

    @Test
    void twoToolsCannotContinueTheSameOne() {
        assertThatIllegalArgumentException()
                .isThrownBy(release(KEYED, "transfer<pay(@long order, int amount)")::build)
                .withMessageContainingAll("'pay'", "'transfer'");
    }

    @Test
    void aToolWithRawArgumentsCanBeRenamed() {
        ToolParameter all = ToolParameter.of("all arguments", JsonNode.class, ToolParameter.Source.ALL_ARGUMENTS);
        for (ToolDefinition.Builder tool : List.of(
                ToolDefinition.builder("pay", effect),
                ToolDefinition.builder("transfer", effect.withFormerly("pay")))) {
            ToolSet tools = () -> List.of(tool.parameter(all).calling((values, attempt) -> payments.add("paid")));
            assertThat(call(start(release().tools(tools)), CALLER, "{'order':1}")
                            .isDone())
                    .isTrue();
        }
        assertThat(payments).hasSize(1);
    }

    static class Transfers {
        final List<String> payments = new ArrayList<>();

        @Tool
        @SideEffect(formerly = "pay")
        void transfer(
                @OperationKey String order, int amount, @P(value = "ISO code", defaultValue = "EUR") String currency) {
            payments.add(order);
        }
    }

    @Test
    void anAnnotationDeclaresARename() {
        pay(start(KEYED), CALLER, 1);

        assertThat(call(start(release().tools(new Transfers())), ELSEWHERE, "{'order':'1','amount':5}")
                        .status())
                .isEqualTo(ALREADY_DONE);
    }

    @ParameterizedTest
    @MethodSource("compatible")
    void anEditMayComeWithTheUpgradeOfALedgerThatKnowsNoTools(Edit edit) {
        effect = effect.withApproval();
        Belay old = start(edit.before());
        approve(old, pay(old, CALLER, 1));
        Outcome pending = pay(old, ELSEWHERE, 2);
        assertThat(pending.status()).isEqualTo(AWAITING_APPROVAL);
        forgetTheTools();

        Belay next = start(edit.after());

        assertThat(pay(next, CALLER, 1).status()).isEqualTo(ALREADY_DONE);
        assertThat(approve(next, pending).status()).isEqualTo(SUCCEEDED);
        assertThat(payments).containsExactly(expected(old, 1), expected(next, 2));
    }

    static Stream<Edit> seenInASignature() {
        return Stream.of(
                new Edit(PLAIN, "pay(long order, int amount, String currency)"),
                new Edit(KEYED, PLAIN),
                new Edit(KEYED, "transfer(@long order, int amount)"));
    }

    @ParameterizedTest
    @MethodSource("seenInASignature")
    void anEditThatCouldHideAPaymentStopsThatUpgradeToo(Edit edit) {
        pay(start(edit.before()), CALLER, 1);
        forgetTheTools();

        String line = retirementAskedFor(edit.after());

        assertThat(pay(start(release(edit.after()).retire(line)), ELSEWHERE, 2).status())
                .isEqualTo(SUCCEEDED);
    }

    @Test
    void aNewKeyParameterWithADefaultStopsStartUp() {
        pay(start(PLAIN), CALLER, 1);

        assertThat(retirementAskedFor("pay(@long order, int amount, @String currency=EUR)"))
                .startsWith("pay:before-");
    }

    @Test
    void aToolThatOnceTookRawJsonCanTakeItAgain() {
        start("pay(long order, int amount, Json extra)");
        pay(start(PLAIN), CALLER, 1);

        pay(start("pay(long order, int amount, Json meta?)"), CALLER, 1);

        assertThat(payments).hasSize(1);
    }

    /** Leaves operations with a tool's name and signature, and no more, as format 1 had them. */
    private void forgetTheTools() {
        stop();
        new JdbcTemplate(new DriverManagerDataSource("jdbc:sqlite:" + file)).update("DELETE FROM belay_definitions");
    }

    @ParameterizedTest
    @CsvSource({"long, true", "long, false", "String, true", "String, false"})
    void aPaymentIsUndoneOnceAfterItsKeyWasRenamed(String type, boolean modelAsksFirst) {
        Outcome paid = pay(start(KEYED), CALLER, 7);
        ToolDefinition refund = define("refund(" + type + " orderId)").withEffect(effect.withUndoes("charge"));
        Belay next =
                start(release("charge<pay(@" + type + " orderId, int amount)").tools((ToolSet) () -> List.of(refund)));

        if (modelAsksFirst) {
            next.run(CALLER, task -> task.call("refund", "{\"orderId\":\"7\"}"));
        }
        next.operations().undo(paid.operationId().orElseThrow(), "ops-1");

        assertThat(stateOf(next, paid)).isEqualTo(OperationState.UNDONE);
        assertThat(payments).containsExactly("[7, 5]", "[7]");
    }

    private String retirementAskedFor(String declaration) {
        String message = catchIllegalArgumentException(() -> start(declaration)).getMessage();
        Matcher line = Pattern.compile("retire\\(\"(.+?)\"\\)").matcher(message);
        assertThat(line.find()).as(message).isTrue();
        return line.group(1);
    }

    private Belay start(String declaration) {
        return start(release(declaration));
    }

    private Belay start(Belay.Builder release) {
        Belay belay = release.build();
        started.add(belay);
        return belay;
    }

    private Belay.Builder release(String... declarations) {
        ToolSet tools = () -> Stream.of(declarations).map(this::define).toList();
        return Belay.builder()
                .ledger(file)
                .time(clock)
                .withoutBackgroundRecovery()
                .tools(tools);
    }

    private ToolDefinition define(String declaration) {
        String[] parts = declaration.split("[()]", -1);
        String[] names = parts[0].split("<", -1);
        ToolDefinition.Builder tool =
                ToolDefinition.builder(names[0], names.length == 1 ? effect : effect.withFormerly(names[1]));
        List<String> properties = new ArrayList<>();
        List<String> required = new ArrayList<>();
        for (String parameter : parts[1].split(", ", -1)) {
            String[] words = parameter.replaceAll("[@?]", "").split("[ =]", -1);
            ToolParameter argument = ToolParameter.argument(words[1], TYPES.get(words[0]));
            tool.parameter(parameter.startsWith("@") ? argument.asOperationKey() : argument);
            properties.add("'" + words[1] + "':" + (words.length == 3 ? "{'default':'" + words[2] + "'}" : "{}"));
            if (words.length == 2 && !parameter.endsWith("?")) {
                required.add("'" + words[1] + "'");
            }
        }
        return tool.description(parts[1])
                .schema(("{'properties':{" + String.join(",", properties) + "},'required':" + required + "}")
                        .replace('\'', '"'))
                .reconciler((values, attempt) ->
                        showsPayments ? Reconciliation.applied("paid") : Reconciliation.notSeenYet())
                .returns(String.class)
                .calling((values, attempt) -> {
                    payments.add(Arrays.toString(values));
                    if (losesReplies) {
                        throw new SocketTimeoutException();
                    }
                    return "paid";
                });
    }

    /** Calls the release's first tool as a model would, with its required parameters only. */
    private static Outcome pay(Belay belay, Caller caller, int order) {
        return call(belay, caller, arguments(belay, order));
    }

    private static String arguments(Belay belay, int order) {
        return declared(belay)
                .filter(parameter -> !parameter.matches(".*[?=].*"))
                .map(parameter -> "\"" + parameter.split(" ", -1)[1] + "\":" + valueFor(parameter, order))
                .collect(Collectors.joining(",", "{", "}"));
    }

    /** What the service gets from this release for {@link #pay}. */
    private static String expected(Belay belay, int order) {
        return declared(belay)
                .map(parameter -> valueFor(parameter, order))
                .toList()
                .toString();
    }

    private static Stream<String> declared(Belay belay) {
        return Stream.of(belay.tools().get(0).description().split(", ", -1));
    }

    private static String valueFor(String parameter, int order) {
        if (parameter.endsWith("?")) {
            return parameter.startsWith("int") ? "0" : "null";
        }
        if (parameter.contains("=")) {
            return parameter.substring(parameter.indexOf('=') + 1);
        }
        return parameter.matches(".* (amount|cents)") ? "5" : String.valueOf(order);
    }

    private static Outcome call(Belay belay, Caller caller, String arguments) {
        return belay.run(caller, task -> task.call(belay.tools().get(0).name(), arguments.replace('\'', '"')));
    }

    private static Outcome approve(Belay belay, Outcome pending) {
        return belay.operations().approve(pending.operationId().orElseThrow(), "ops-1");
    }

    private static OperationState stateOf(Belay belay, Outcome outcome) {
        return belay.operations()
                .get(outcome.operationId().orElseThrow())
                .orElseThrow()
                .state();
    }
}
